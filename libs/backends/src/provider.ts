import type { ObjectRef, SecretKeyRef } from '@freshet/api';
import type { AddressGuard } from './address-guard.ts';
import type { BackendLimiter } from './limiter.ts';
import type { Value } from './value.ts';

/** The whole of what a provider is given beyond its settings. It never holds a Kubernetes client. */
export interface ProviderContext {
  /** The value behind each of the references in its settings. */
  credentials: ReadonlyMap<SecretKeyRef, Buffer>;
  /** The service account that its settings name, if any. */
  serviceAccount?: ObjectRef & {
    requestToken(): Promise<string>;
    annotation(name: string): Promise<string | undefined>;
  };
  mayDial: AddressGuard;
  /** Every request goes through it. */
  limiter: BackendLimiter;
  /** Whether it may act as the syncer itself, which a tenant's backend never may. */
  mayUseOwnIdentity: boolean;
}

export interface ReadRequest {
  key: string;
  version?: string;
  params?: object;
  /** What the last reading of this key asked to be told. */
  memo?: string;
  /** The SecretSync that is asking. */
  reader: ObjectRef;
}

export interface Reading {
  value: Value;
  expiresAt?: number;
  refreshAt?: number;
  ids?: string[];
  /** Each read issues a new credential, so polling would only pile them up. */
  issued?: boolean;
  /** It is revoked with the credentials that the backend object refers to. */
  endsWithCredentials?: boolean;
  /** Reading again before the expiry has been seen not to move it. */
  isFinal?: boolean;
  /** It is kept in the status, so it must say nothing about the value. */
  memo?: string;
}

/** A value that a listing found. */
export interface Entry {
  /** As `read` takes it. */
  key: string;
  /** What it is called among the values under the prefix. */
  name: string;
}

/** How to read all that is under a path. */
export interface Tree {
  /** One page for each request, at any depth, and no values. A path that holds nothing is no error. */
  list(prefix: string): AsyncIterable<Entry[]>;
  /** How many keys `read` takes at once. */
  batchSize: number;
  /** The values in the order of the keys, undefined for one that has been deleted. */
  read(keys: string[]): Promise<(Value | undefined)[]>;
}

/** The connection to one backend object. Whatever goes wrong is thrown as a SyncFailure. */
export interface Provider {
  /** Every way in which the same key might be written, judged without asking the backend. */
  possibleSpellings(key: string): string[];
  /** The function that gives this key, and any key or pattern beside it, its one true spelling. */
  spellingFor(key: string): Promise<(key: string) => string>;
  read(request: ReadRequest): Promise<Reading>;
  /** Absent where keys cannot be listed. */
  tree?: Tree;
}
