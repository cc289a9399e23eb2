import { keyOf, type ObjectRef, type RequeueTarget, SECOND } from '@freshet/api';
import type { Bus } from '@freshet/bus';
import { sleep } from '@freshet/runtime';
import type { Access } from '../access/flags.ts';
import { reachNats } from '../access/nats.ts';
import { Cluster } from '../cluster.ts';
import { describeTarget } from '../output/event-line.ts';
import { paint, print, printJson, printTable } from '../output/terminal.ts';
import { requestFor, type TargetFlags } from '../target.ts';
import { millisecondsIn } from '../duration-flag.ts';
import type { Behind } from '../verify/behind.ts';
import { waitingRequests } from '../verify/requests.ts';
import { survey, type Survey } from '../verify/survey.ts';

const EXIT_CODES = { current: 0, behind: 1, unmatched: 3 };
const PODS_NAMED = 3;

export interface VerifyFlags extends TargetFlags {
  timeout: string;
  json?: boolean;
}

/** Returns the exit code. */
export async function verify(name: string | undefined, flags: VerifyFlags, access: Access): Promise<number> {
  const target = await requestFor(name, flags, access);
  const deadline = Date.now() + millisecondsIn('--timeout', flags.timeout);
  const cluster = new Cluster(access);
  const bus = await reachNats(access).catch((error: Error) => error);
  const result = await waitUntilCurrent(() => look(cluster, bus, target), deadline).finally(() =>
    bus instanceof Error ? undefined : bus.close(),
  );

  const outcome = result.secretSyncs === 0 ? 'unmatched' : result.behind.length > 0 ? 'behind' : 'current';
  if (flags.json) printJson({ outcome, ...result }, 2);
  else printResult(target, result);
  return EXIT_CODES[outcome];
}

// NATS is asked first, because work leaves it only after the status has been written.
async function look(cluster: Cluster, bus: Bus | Error, target: RequeueTarget): Promise<Survey> {
  const requests = bus instanceof Error ? bus : await waitingRequests(bus).catch((error: Error) => error);
  const isRequested = (object: ObjectRef): boolean => !(requests instanceof Error) && requests(object);
  const result = await survey(cluster, target, isRequested);
  if (requests instanceof Error) result.unchecked.push(`requests that wait in NATS (${requests.message})`);
  return result;
}

async function waitUntilCurrent(lookOnce: () => Promise<Survey>, deadline: number): Promise<Survey> {
  for (let looks = 1, wasCurrent = false; ; looks++) {
    const began = Date.now();
    const result = await lookOnce();
    const isCurrent = result.behind.length === 0;
    // A second look finds a request that was between two queues, and gives a kubelet time to act on an annotation.
    if (result.secretSyncs === 0 || (isCurrent && wasCurrent) || Date.now() >= deadline) return result;
    wasCurrent = isCurrent;
    if (looks === 1 && !isCurrent)
      process.stderr.write(`Waiting for ${result.behind.length} that are behind.\n`);
    // A large cluster is asked less often.
    await sleep(Math.min(Math.max(SECOND, 2 * (Date.now() - began)), deadline - Date.now()));
  }
}

function printResult(target: RequeueTarget, { secretSyncs, behind, unchecked }: Survey): void {
  if (behind.length > 0) {
    const rows = behind.map((entry) => [
      entry.kind,
      keyOf(entry),
      { text: entry.reason, colour: 'red' as const },
      detailOf(entry),
    ]);
    printTable(['KIND', 'NAME', 'WHY', 'MESSAGE'], rows);
    print('');
  }
  const checked = `${secretSyncs} SecretSync${secretSyncs === 1 ? '' : 's'}, with their workloads and Pods`;
  const conclusion = behind.length > 0 ? `${behind.length} behind` : 'everything has the current value';
  const text =
    secretSyncs === 0 ? 'nothing matched; check the target and the namespace' : `${conclusion} (${checked})`;
  print(paint(undefined, `Verify of ${describeTarget(target)}: ${text}`));
  for (const what of unchecked) print(paint('yellow', `Not checked: ${what}`));
}

function detailOf({ message, pods = [] }: Behind): string {
  const more = pods.length > PODS_NAMED ? ` and ${pods.length - PODS_NAMED} more` : '';
  return pods.length > 0 ? `${message} (${pods.slice(0, PODS_NAMED).join(', ')}${more})` : message;
}
