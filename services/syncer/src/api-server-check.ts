import { SECOND } from '@freshet/api';
import { hasCode, type KubeClient, pathOf, remedyFor, SECRET_SYNCS } from '@freshet/kube';
import { type Service, sleep } from '@freshet/runtime';

/** Keeps asking whether SecretSyncs can be read. A syncer that cannot read them leaves the work to others. */
export function followApiServer(service: Service, kube: KubeClient): () => boolean {
  let reachable = false;
  service.readyWhen('kubernetes', () => reachable);
  void (async (): Promise<void> => {
    while (!service.stopping.aborted) {
      try {
        await kube.call('GET', pathOf(SECRET_SYNCS), { query: { limit: '1' }, deadlineMs: 5 * SECOND });
        reachable = true;
      } catch (error) {
        reachable = hasCode(error, 429);
        service.log.warn({ error, remedy: remedyFor(error) }, 'cannot read SecretSyncs');
      }
      await sleep(reachable ? 10 * SECOND : SECOND, service.stopping);
    }
  })();
  return () => reachable;
}
