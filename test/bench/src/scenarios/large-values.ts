import { startAdmissionWebhook } from '@freshet/harness/admission';
import { fromDriver, NEVER } from '@freshet/harness/tenant';
import { sleep } from '@freshet/runtime';
import { peakMegabytes } from '../resources.ts';
import { inParallel, numbered, onStage } from '../stage.ts';

const [NAMESPACES, EACH, BYTES] = [40, 3, 900_000];
const SLOW_WRITE_MS = 2000;

/** 320 MiB. */
const LIMIT = { unit: 'MB', compare: 'none', atMost: 335 };

export const figures = {
  fast: { title: "A syncer's peak memory for 120 values of 900 KB in 40 namespaces", ...LIMIT },
  slow: { title: 'The same where each write takes 2 s', ...LIMIT },
};

async function peakOf(stage, writeMs) {
  const tenants = await inParallel(numbered(NAMESPACES), () => stage.tenant());
  const removeWebhook = writeMs > 0 && (await startAdmissionWebhook(tenants, () => sleep(writeMs)));
  for (const tenant of tenants) {
    tenant.driver.set('k', { data: { a: 'x'.repeat(BYTES) } });
    await inParallel(numbered(EACH), (name) => tenant.sync(name, fromDriver('k', NEVER)));
  }
  const [, , syncer] = await stage.start();
  for (const tenant of tenants) await stage.written(tenant, EACH);
  if (removeWebhook) await removeWebhook();
  return { freshet: peakMegabytes(syncer.program) };
}

export async function* measure(runs) {
  for (let run = 0; run < runs; run++)
    yield {
      fast: await onStage((stage) => peakOf(stage, 0)),
      slow: await onStage((stage) => peakOf(stage, SLOW_WRITE_MS)),
    };
}
