import { refOf } from '@freshet/api';
import { UsageError } from './usage-error.ts';

export interface ScopeFlags {
  namespace?: string;
  allNamespaces?: boolean;
  selector?: string;
}

/** Takes NAME, NAMESPACE/NAME, or secretsync/NAME as kubectl prints it. */
export function namedObject(
  text: string,
  flags: ScopeFlags,
): { namespace: string | undefined; name: string } {
  const { namespace, name } = refOf(text.replace(/^secretsyncs?(\.freshet\.dev)?\//i, ''));
  if (namespace && namespace !== (flags.namespace ?? namespace)) {
    throw new UsageError('the name and -n give different namespaces; leave one out');
  }
  return { namespace: namespace || flags.namespace, name };
}
