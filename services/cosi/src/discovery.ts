import { SECOND } from '@freshet/api';
import { hasCode, type KubeClient } from '@freshet/kube';
import { type Logger, sleep } from '@freshet/runtime';
import type { Driver } from './driver/driver.ts';
import { CALLS, type Version } from './driver/messages.ts';
import { COSI_GROUP } from './versions/grant.ts';

export interface Identity {
  version: Version;
  driverName: string;
}

/** Waits until the cluster serves a version of COSI in which the driver answers. */
export async function discover(kube: KubeClient, driver: Driver, log: Logger): Promise<Identity> {
  for (; ; await sleep(SECOND)) {
    try {
      return await identify(driver, await servedVersions(kube));
    } catch (error) {
      log.warn({ error }, 'waiting for COSI and its driver');
    }
  }
}

async function servedVersions(kube: KubeClient): Promise<Version[]> {
  const group = await kube
    .call<{ versions: { version: string }[] }>('GET', `/apis/${COSI_GROUP}`)
    .catch((error: unknown) => {
      if (!hasCode(error, 404)) throw error;
    });
  const known = Object.keys(CALLS) as Version[];
  return known.filter((name) => group?.versions.some(({ version }) => version === name));
}

async function identify(driver: Driver, [version, ...older]: Version[]): Promise<Identity> {
  if (!version) throw new Error(`The cluster serves no v1alpha1 or v1alpha2 of ${COSI_GROUP}; install COSI`);
  try {
    const { name } = await driver.call<{ name?: string }>(CALLS[version].info, {});
    if (!name) throw new Error('The driver gave no name; it must answer DriverGetInfo with one');
    return { version, driverName: name };
  } catch (error) {
    if (older.length === 0) throw error;
    return identify(driver, older);
  }
}
