import type { BackendSpec } from '@freshet/api';
import type { BackendDefinition } from './definition.ts';
import { REGISTRY } from './registry.ts';

type NamedDefinition = BackendDefinition<unknown> & { name: string };

export const DEFINITIONS: readonly NamedDefinition[] = Object.entries(REGISTRY).map(([name, definition]) => ({
  ...definition,
  name,
}));

/** The backend's settings are `spec[definition.name]`. Undefined for a type that only a later release knows. */
export function definitionOf(spec: BackendSpec): NamedDefinition | undefined {
  return DEFINITIONS.find(({ name }) => spec[name]);
}
