import { PROVIDER_NAMES } from '@freshet/backends';
import { Counter, counterFromZero, type Registry } from '@freshet/runtime';

export interface BackendMetrics {
  deferred: Counter<'cause'>;
  lagging: Counter<'result'>;
  pauses: Counter;
  requests: Counter<'provider' | 'status'>;
  issued: Counter<'provider'>;
  renewed: Counter<'provider'>;
  revoked: Counter<'provider'>;
}

export function createBackendMetrics(registry: Registry): BackendMetrics {
  const byProvider = (name: string, help: string, provider = PROVIDER_NAMES): Counter<'provider'> =>
    counterFromZero(registry, { name, help }, { provider });
  return {
    issued: byProvider('freshet_values_issued_total', 'Values that were issued or generated, by provider.', [
      ...PROVIDER_NAMES,
      'generate',
    ]),
    renewed: byProvider('freshet_values_renewed_total', 'Renewals of leases, by provider.'),
    revoked: byProvider('freshet_values_revoked_total', 'Leases that were revoked, by provider.'),
    deferred: counterFromZero(
      registry,
      {
        name: 'freshet_work_deferred_total',
        help: "Work given back to the broker to wait, because its backend is at its limit or its namespace's share is full.",
      },
      { cause: ['backend', 'tenant'] },
    ),
    lagging: counterFromZero(
      registry,
      {
        name: 'freshet_lagging_syncs_total',
        help: 'Syncs that did not find the version or the change that a request announced, by what followed.',
      },
      { result: ['repeated', 'abandoned'] },
    ),
    pauses: new Counter({
      name: 'freshet_backend_pauses_total',
      help: 'Replies by which a backend asked for a pause.',
      registers: [registry],
    }),
    requests: counterFromZero(
      registry,
      {
        name: 'freshet_backend_requests_total',
        help: 'HTTP requests to backends, logins included, by provider and status. none: no whole reply came.',
      },
      { provider: PROVIDER_NAMES, status: ['2xx', '3xx', '4xx', '429', '5xx', 'none'] },
    ),
  };
}

/** A backend chooses the status, so it is not a label as it is. */
export function classOf(status: number | undefined): string {
  if (status === undefined) return 'none';
  if (status === 429) return '429';
  return status >= 200 && status < 500 ? `${Math.floor(status / 100)}xx` : '5xx';
}
