import type { ObjectRef, SecretKeyRef } from '@freshet/api';
import type { AddressGuard } from './address-guard.ts';
import type { Value } from './value.ts';

/** The whole of what a provider is given beyond its settings. It never holds a Kubernetes client. */
export interface ProviderContext {
  /** The value behind each of the references in its settings. */
  credentials: ReadonlyMap<SecretKeyRef, Buffer>;
  /** The service account that its settings name, if any. */
  serviceAccount?: ObjectRef & { requestToken(): Promise<string> };
  mayDial: AddressGuard;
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

/** The connection to one backend object. Whatever goes wrong is thrown as a SyncFailure. */
export interface Provider {
  /** Every way in which the same key might be written, judged without asking the backend. */
  possibleSpellings(key: string): string[];
  /** The function that gives this key, and any key or pattern beside it, its one true spelling. */
  spellingFor(key: string): Promise<(key: string) => string>;
  read(request: ReadRequest): Promise<Reading>;
}
