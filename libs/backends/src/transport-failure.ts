import { SyncFailure } from '@freshet/api';
import type { TransportError } from '@freshet/runtime';
import { ADDRESS_REFUSED } from './address-guard.ts';
import { BackendFailure, Unreachable } from './backend-failure.ts';
import { ProxyRefusal } from './route.ts';

/** Why no whole reply came, and what to do about it. */
export function transportFailure(error: TransportError, host: string, isProxied: boolean): SyncFailure {
  const { code } = error;
  if (error instanceof ProxyRefusal) {
    const remedy =
      error.status === 407
        ? 'correct the user and password in FRESHET_BACKEND_PROXY'
        : 'check the address, and have the proxy allow it or list it in FRESHET_BACKEND_NO_PROXY';
    return new Unreachable('BackendUnavailable', `the proxy did not connect to ${host} (${code}); ${remedy}`);
  }
  if (code === ADDRESS_REFUSED) {
    return new BackendFailure(
      'Forbidden',
      `${host} is a loopback or link-local address; use a ClusterSecretBackend, or have it added to FRESHET_BACKEND_ALLOW_CIDRS`,
    );
  }
  if (code === 'ENOBUFS') {
    return new SyncFailure(
      'BackendUnavailable',
      'the syncer is busy with other large values; Freshet keeps trying. Add syncers if it happens often',
    );
  }
  const problem = `no reply from ${host}${isProxied ? ' through the proxy' : ''} (${code})`;
  if (/CERT|SSL|TLS|SIGNATURE|EPROTO/.test(code)) {
    return new BackendFailure(
      'BackendUnavailable',
      `${problem}; check the URL's scheme, and that its certificate is trusted`,
    );
  }
  const message = `${problem}; check the address, and that the server is up`;
  return code === 'ETIMEDOUT'
    ? new BackendFailure('BackendUnavailable', `${message}, or raise limits.timeout`)
    : new Unreachable('BackendUnavailable', message);
}
