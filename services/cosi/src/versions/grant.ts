import { type KubeObject, type Secret, SyncFailure } from '@freshet/api';

export const COSI_GROUP = 'objectstorage.k8s.io';

export type SecretValues = Record<string, string>;

/** One of an access's Secrets. */
export interface Target {
  name: string;
  /** Whether COSI made this Secret for this access. The name proves nothing: a tenant chooses it. */
  recognises(secret: Secret): boolean;
  /** The keys to set. Throws a SyncFailure if the reply is not fit to be stored. */
  valuesFrom(reply: object, secret: Secret): SecretValues;
}

/** A grant that COSI has made, in terms that are the same for both of its versions. */
export interface Grant {
  accountId: string;
  bucketIds: string[];
  /** As the COSI sidecar sent it. */
  request: object;
  targets: Target[];
  /** Present for a protocol whose credentials can expire. */
  expiryIn?: (values: SecretValues) => number | undefined;
}

/** Finds another COSI object by its plural and its key. */
export type Lookup = (plural: string, key: string) => KubeObject | undefined;

export interface Dialect {
  /** The plurals that grantOf looks up. */
  related: string[];
  /** Undefined for an access that is to be left alone. */
  grantOf(access: KubeObject, driverName: string, lookup: Lookup): Grant | undefined;
}

export function valuesOf({ data = {} }: Secret): SecretValues {
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]),
  );
}

export function lacks(what: string): SyncFailure {
  return new SyncFailure(
    'InvalidData',
    `The driver's reply lacks ${what}; it must answer a repeated grant as fully as the first`,
  );
}
