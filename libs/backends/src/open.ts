import { type BackendSpec, SyncFailure } from '@freshet/api';
import { DEFINITIONS, definitionOf } from './lookup.ts';
import type { Provider, ProviderContext } from './provider.ts';

export async function openProvider(spec: BackendSpec, context: ProviderContext): Promise<Provider> {
  const definition = definitionOf(spec);
  if (definition) return definition.open(spec[definition.name], context);
  throw new SyncFailure(
    'BackendNotFound',
    'it is of a type that this release does not know; upgrade Freshet',
  );
}

export const PROVIDER_NAMES: readonly string[] = DEFINITIONS.map(({ name }) => name);

export function providerNameOf(spec: BackendSpec): string {
  return definitionOf(spec)?.name ?? 'unknown';
}
