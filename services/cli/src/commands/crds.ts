import { customResourceDefinitions } from '@freshet/crds';
import { stringify } from 'yaml';

export function crdsAsYaml(): string {
  // Kubernetes reads YAML 1.1, in which more words than true and false are booleans.
  const options = { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 } as const;
  return customResourceDefinitions()
    .map((crd) => `---\n${stringify(crd, options)}`)
    .join('');
}

export function printCrds(): void {
  process.stdout.write(crdsAsYaml());
}
