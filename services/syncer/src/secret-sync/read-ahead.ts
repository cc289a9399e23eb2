import { type Backend, HOUR, loginKeyOf } from '@freshet/api';
import { credentialSecretsOf } from '@freshet/backends';
import type { Work } from '@freshet/bus';
import { backendResourceOf, type Get, SECRETS } from '@freshet/kube';
import { Recent } from '@freshet/runtime';
import type { Snapshot } from './snapshot.ts';

/**
 * An object names its backend, and that names its credentials, so loading them takes three round trips in a row. This
 * begins the last two early, going by the work message and by the backend as it last was. A wrong guess wastes a read.
 */
export class ReadAhead {
  readonly #byLogin = new Recent<Backend>(2 * HOUR);

  remember({ backends, sync }: Snapshot): void {
    for (const backend of backends) this.#byLogin.set(loginKeyOf(backend, sync.metadata.namespace), backend);
  }

  /** Whoever asks `getShared` for the same objects afterwards gets these answers, or asks again if they failed. */
  start({ backends = [], object }: Work, getShared: Get): void {
    for (const backend of backends.flatMap(({ key }) => this.#byLogin.get(key) ?? [])) {
      void Promise.allSettled([
        getShared(backendResourceOf(backend.metadata), backend.metadata),
        ...credentialSecretsOf(backend, object.namespace).map((ref) => getShared(SECRETS, ref)),
      ]);
    }
  }
}
