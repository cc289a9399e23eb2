import type { Source } from '@freshet/api';
import type { TypedBackendSpec } from '@freshet/backends/specs';
import type { Fields } from '../fields.ts';

/** What a store's provider block becomes, and how that provider reads the references of an ExternalSecret. */
export interface Provider {
  type: 'Vault' | 'SecretsManager' | 'ParameterStore' | 'Kubernetes';
  /** Undefined where Freshet needs no backend. */
  settings: TypedBackendSpec | undefined;
  /** Patterns for no more keys than the store reaches. */
  reach(): string[];
  /** Reads `key` and `version`. */
  locate(ref: Fields, namespace: string | undefined): Source;
  /** The keyPrefix for a folder, which is empty or ends in a slash, and is spelled as `find` spells names. */
  prefixFor(find: Fields, folder: string): string;
}
