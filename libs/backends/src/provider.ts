import type { ObjectRef, SecretKeyRef, Source } from '@freshet/api';
import type { Backpressure, HttpReply } from '@freshet/runtime';
import type { AddressGuard } from './address-guard.ts';
import type { BackendLimiter } from './limiter.ts';
import type { Value } from './value.ts';

/** The whole of what a provider is given beyond its settings. It never holds a Kubernetes client. */
export interface ProviderContext {
  /** The value behind each of the references in its settings. */
  credentials: ReadonlyMap<SecretKeyRef, Buffer>;
  /** The service account that its settings name, if any. */
  serviceAccount?: ObjectRef & {
    /** By default it is for the audiences of the definition's `serviceAccount`. */
    requestToken(audiences?: string[]): Promise<string>;
    annotation(name: string): Promise<string | undefined>;
  };
  mayDial: AddressGuard;
  /** The egress proxy, unless this URL is reached directly. */
  proxyFor?: (url: URL) => URL | undefined;
  /** Every request goes through it. */
  limiter: BackendLimiter;
  /** Whether it may act as the syncer itself, which a tenant's backend never may. */
  mayUseOwnIdentity: boolean;
  /** For a backend that locks an account after a few refused logins. It counts the replies with status 400, for the whole install. */
  guardLogin(account: unknown[], logIn: () => Promise<HttpReply>): Promise<HttpReply>;
}

export interface ReadRequest {
  key: string;
  version?: string;
  params?: object;
  /** What the last reading of this key asked to be told. */
  memo?: string;
  /** Its lease is going to be renewed. */
  renews?: boolean;
  optional?: boolean;
  /** The SecretSync that is asking. */
  reader: ObjectRef;
  /** Of the job that is asking. It goes with every request of this read, also those of `valueFor`. */
  backpressure: Backpressure;
}

export interface Reading {
  value: Value;
  /** Takes the place of `value` where that depends on what a source wants of it, such as a file that costs a request. */
  valueFor?: (source: Pick<Source, 'as' | 'select'>) => Promise<Value>;
  /** The backend's own name for this version of the value. */
  version?: string;
  expiresAt?: number;
  refreshAt?: number;
  ids?: string[];
  /** Each read issues a new credential, so this one is kept for as long as it is good. */
  issued?: boolean;
  lease?: Lease;
  /** For the Ready message. */
  warning?: string;
  /** It is revoked with the credentials that the backend object refers to. */
  endsWithCredentials?: boolean;
  /** Reading again before the expiry has been seen not to move it. */
  isFinal?: boolean;
  /** It is kept in the status, so it must say nothing about the value. */
  memo?: string;
}

export interface Lease {
  /** Only its provider can read it. It never changes, and is as secret as the value. */
  handle: string;
  isRenewable: boolean;
  endsAt: number;
  /** When the login that issued it ends, and takes the lease along. */
  loginEndsAt?: number;
}

export interface Renewal {
  lease: Lease;
  /** Set once the lease can be extended no further. */
  replaceAt?: number;
  warning?: string;
}

export interface Leases {
  /** Undefined if the backend no longer knows the lease. */
  renew(lease: Lease): Promise<Renewal | undefined>;
  /** False if the backend does not say. The handle may be forged. */
  hasEnded(handle: string): Promise<boolean>;
  /** Succeeds also for a lease that has ended already. */
  revoke(handle: string): Promise<void>;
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
  list(prefix: string, backpressure: Backpressure): AsyncIterable<Entry[]>;
  /** How many keys `read` takes at once. */
  batchSize: number;
  /** The values in the order of the keys, undefined for one that has been deleted. `entries` are those that `list` gave for them. */
  read(keys: string[], entries: Entry[], backpressure: Backpressure): Promise<(Value | undefined)[]>;
}

/** The connection to one backend object. Whatever goes wrong is thrown as a SyncFailure. */
/** What `select` gives for this key of a Secret and this property. Undefined for the property as it is. */
export type Selector = (value: Value, secretKey: string, path: string) => Value | undefined;

export interface Provider {
  /** Every way in which the same key might be written, judged without asking the backend. */
  possibleSpellings(key: string): string[];
  /** The function that gives this key, and any key or pattern beside it, its one true spelling. */
  spellingFor(key: string): Promise<(key: string) => string>;
  read(request: ReadRequest): Promise<Reading>;
  /** Whether a read is known beforehand to issue a value. */
  issues?(request: Pick<ReadRequest, 'key' | 'params'>): Promise<boolean>;
  /** For a source of which `select` can give more than its properties. */
  selectorFor?(request: Pick<ReadRequest, 'params'>): Selector | undefined;
  leases?: Leases;
  /** Absent where keys cannot be listed. */
  tree?: Tree;
}
