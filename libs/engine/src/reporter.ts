import { keyOf, MINUTE, type ObjectEventData, SECOND } from '@freshet/api';
import type { Bus } from '@freshet/bus';
import type { KubernetesEvent } from '@freshet/kube';
import type { Logger } from '@freshet/runtime';
import type { Metrics } from './metrics.ts';
import type { Notice } from './notices.ts';

/** Once a backend has been read, giving up means reading it again, so an outage of NATS or Kubernetes is waited out. */
export const OUTAGE_TIMEOUT_MS = MINUTE;

/** Sends a notice to NATS, Kubernetes Events, the metrics and the log. */
export class Reporter {
  constructor(
    private readonly bus: Pick<Bus, 'emit'>,
    private readonly log: Logger,
    private readonly metrics: Metrics,
    private readonly record: (event: KubernetesEvent) => void = () => {},
  ) {}

  async publish({ event, id, timing, kubernetesEvent }: Notice): Promise<void> {
    if (event) await this.bus.emit(event, { id, retryForMs: OUTAGE_TIMEOUT_MS });
    if (kubernetesEvent) this.record(kubernetesEvent);
    if (timing && event && !('requestId' in event.data)) {
      this.#countSync(event.what, event.data, timing);
    } else if (kubernetesEvent) {
      const { object, reason, message } = kubernetesEvent;
      this.log.warn({ object: keyOf(object), reason }, message);
    }
  }

  #countSync(result: string, data: ObjectEventData, timing: NonNullable<Notice['timing']>): void {
    const { trigger, reason, message, changedKeys, nextSync, requests } = data;
    const { began, ended, requestDueAt } = timing;
    this.metrics.syncs.inc({ result, reason, trigger });
    this.metrics.syncSeconds.observe((Date.now() - began) / SECOND);
    // The two times are by different clocks.
    if (requestDueAt) this.metrics.requestSeconds.observe(Math.max(0, ended - requestDueAt) / SECOND);
    const fields = { object: keyOf(data), trigger, reason, changedKeys, nextSync, requests };
    const isNotable = result === 'changed' || requests?.some((request) => request.reason);
    if (result === 'failed') this.log.warn(fields, message);
    else this.log[isNotable ? 'info' : 'debug'](fields, result);
  }
}
