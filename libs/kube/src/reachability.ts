import { type KubeObject, SECOND } from '@freshet/api';
import { type Service, sleep } from '@freshet/runtime';
import type { KubeClient } from './client.ts';
import { hasCode, KubeError, remedyFor } from './errors.ts';
import { pathOf, SECRET_SYNCS } from './resources.ts';

/** The newest resourceVersion. Any namespace tells it, so one that is refused is passed over. */
export async function clusterVersion(kube: KubeClient, deadlineMs?: number): Promise<string> {
  let refusal: unknown;
  for (const namespace of kube.scope.partsOf(SECRET_SYNCS)) {
    try {
      const path = pathOf(SECRET_SYNCS, { namespace });
      const { metadata } = await kube.call<KubeObject>('GET', path, { query: { limit: '1' }, deadlineMs });
      return metadata.resourceVersion;
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      refusal = error;
    }
  }
  throw refusal;
}

/** Keeps asking whether SecretSyncs can be read. A syncer that cannot read them leaves the work to others. */
export function followApiServer(service: Service, kube: KubeClient): () => boolean {
  let reachable = false;
  service.readyWhen('kubernetes', () => reachable);
  void (async (): Promise<void> => {
    while (!service.stopping.aborted) {
      try {
        await clusterVersion(kube, 5 * SECOND);
        reachable = true;
      } catch (error) {
        reachable = hasCode(error, 429);
        service.log.warn({ error, remedy: remedyFor(error) }, 'cannot read SecretSyncs');
      }
      await sleep(reachable ? 20 * SECOND : SECOND, service.stopping);
    }
  })();
  return () => reachable;
}
