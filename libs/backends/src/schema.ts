/** The schemas and columns of the two kinds of backend, put together from the registry. */
import { cel, commonBackendSpec, commonClusterBackendSpec, exactlyOneOf } from '@freshet/api';
import * as z from 'zod';
import { DEFINITIONS } from './lookup.ts';
import type { REGISTRY } from './registry.ts';
import { CLUSTER, NAMESPACED, type Scope } from './schema-fields.ts';

/** The settings of one type of backend, by its name in the registry. */
export type SettingsOf<Name extends keyof typeof REGISTRY> = z.infer<
  ReturnType<(typeof REGISTRY)[Name]['schema']>
>;

/** A backend's spec with a type for each backend's settings, for code that writes one. */
export type TypedBackendSpec = z.infer<typeof commonClusterBackendSpec> & {
  [Name in keyof typeof REGISTRY]?: SettingsOf<Name>;
};

function specSchema(scope: Scope, common: z.ZodObject): z.ZodObject {
  const settings = Object.fromEntries(
    DEFINITIONS.map((definition) => [
      definition.name,
      definition.schema(scope).optional().describe(definition.description),
    ]),
  );
  return z.object({ ...settings, ...common.shape }).meta(cel(exactlyOneOf(...Object.keys(settings))));
}

export const secretBackendSpec = specSchema(NAMESPACED, commonBackendSpec).describe(
  'Where the backend is, and how to log in.',
);

export const clusterSecretBackendSpec = specSchema(CLUSTER, commonClusterBackendSpec).describe(
  'Where the backend is, how to log in, and who may use it.',
);

export const BACKEND_COLUMNS = DEFINITIONS.map(({ name, column }) => ({
  name: column.name,
  type: 'string' as const,
  jsonPath: `.spec.${name}.${column.field}`,
}));
