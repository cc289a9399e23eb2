import { formatTime, keyOf, LATEST_TIME, type RequeueRequest, SECOND } from '@freshet/api';
import { type Freshet, type ObjectResult, succeeded, type WaitResult } from '@freshet/client';
import type { Access } from '../access/flags.ts';
import { reachNats } from '../access/nats.ts';
import { clientOn } from '../connect.ts';
import { millisecondsIn } from '../duration-flag.ts';
import { describeTarget, EVENT_COLOURS } from '../output/event-line.ts';
import { paint, print, printJson } from '../output/terminal.ts';
import { requestFor } from '../target.ts';
import { UsageError } from '../usage-error.ts';

/** The count is a courtesy that catches a misspelt target. The request is safe without it. */
const WAIT_FOR_COUNT_MS = 2 * SECOND;

const NOT_WAITED_FOR =
  'This did not wait for copies, rollouts or mounted files, and a pinned version stays as it is. For those, run freshet verify with the same target.\n';

const EXIT_CODES: Record<WaitResult['outcome'], number> = {
  synced: 0,
  failed: 1,
  cancelled: 1,
  rejected: 2,
  unmatched: 3,
  timeout: 4,
};

export interface RequeueFlags extends Omit<RequeueRequest, 'name' | 'rotate'> {
  rotate?: boolean;
  allNamespaces?: boolean;
  in?: string;
  wait?: boolean;
  timeout: string;
  json?: boolean;
}

/** Returns the exit code. */
export async function requeue(
  name: string | undefined,
  flags: RequeueFlags,
  access: Access,
): Promise<number> {
  const request = await requestFrom(name, flags, access);
  const timeoutMs = millisecondsIn('--timeout', flags.timeout);
  const client = await clientOn(await reachNats(access));
  try {
    return flags.wait
      ? await sendAndWait(client, request, timeoutMs, flags)
      : await send(client, request, flags);
  } finally {
    await client.connection.close();
  }
}

async function send(client: Freshet, asked: RequeueRequest, { json }: RequeueFlags): Promise<number> {
  const isTimed = Date.parse(asked.at ?? '') > Date.now();
  const signal = AbortSignal.timeout(isTimed ? 0 : WAIT_FOR_COUNT_MS);
  const matches = isTimed ? undefined : client.events({ types: ['matched'], signal });
  // A producer's credentials need not allow it to read events.
  const isFollowing = await matches?.ready.then(
    () => true,
    () => false,
  );
  const { request, seq } = await client.requeue(asked);

  let count: number | undefined;
  for await (const { data } of (isFollowing && matches) || []) {
    if ('count' in data && data.seq === seq) count = data.count;
    if (count !== undefined) break;
  }
  const stored = isFollowing
    ? 'stored, and not matched yet; are the scheduler and the watcher running?'
    : 'stored';
  const later = isTimed ? `will be synced at ${request.at}` : stored;
  if (json) printJson({ ...request, count });
  else
    print(
      paint(
        undefined,
        `Requeue of ${describeTarget(request)}: ${count === undefined ? later : `${count} matched${count === 0 ? ' (BucketAccesses are not counted)' : ''}`}`,
      ),
    );
  return 0;
}

async function sendAndWait(
  client: Freshet,
  request: RequeueRequest,
  timeoutMs: number,
  { json }: RequeueFlags,
): Promise<number> {
  if (Date.parse(request.at ?? '') > Date.now())
    process.stderr.write(`Waiting until ${request.at}. Ctrl-C ends the wait, and the request stands.\n`);
  const result = await client.requeueAndWait(request, {
    timeoutMs,
    onProgress: json ? undefined : printProgress,
  });
  if (json) printJson(result, 2);
  else print(paint(undefined, `Requeue of ${describeTarget(request)}: ${conclusionOf(result)}`));
  if (result.objects.some(succeeded)) process.stderr.write(NOT_WAITED_FOR);
  return EXIT_CODES[result.outcome];
}

function printProgress(object: ObjectResult, done: number, count: number): void {
  const { result, reason, message, changedKeys = [] } = object;
  const detail = succeeded(object) ? changedKeys.join(',') : `${reason}: ${message}`;
  const position = `[${String(done).padStart(String(count).length)}/${count}]`;
  print(
    `${position} ${paint(EVENT_COLOURS[result], result.padEnd(9))}  ${paint(undefined, `${keyOf(object)}  ${detail}`)}`.trimEnd(),
  );
}

function conclusionOf({ outcome, message, count, objects, pending }: WaitResult): string {
  const synced = `${objects.filter(succeeded).length} of ${count} synced`;
  switch (outcome) {
    case 'synced':
    case 'failed':
      return synced;
    case 'unmatched':
      return 'nothing matched; check the target and the namespace. BucketAccesses are not counted';
    case 'rejected':
      return `rejected: ${message}`;
    case 'cancelled':
      return 'it was cancelled before its time came';
    case 'timeout':
      return count === undefined
        ? 'timed out before it was matched, and still stands; are the scheduler and the watcher running?'
        : `${synced}; timed out waiting for ${pending.slice(0, 5).map(keyOf).join(', ')}${pending.length > 5 ? ' and more' : ''}. The request still stands`;
  }
}

function requestFrom(name: string | undefined, flags: RequeueFlags, access: Access): Promise<RequeueRequest> {
  // An unset shell variable must not turn "later" into "now".
  if (flags.at === '') throw new UsageError('--at is empty; give a time, or leave it out');
  const at =
    flags.in === undefined
      ? flags.at
      : formatTime(Math.min(Date.now() + millisecondsIn('--in', flags.in), LATEST_TIME));
  const { rotate, reason, requestId } = flags;
  return requestFor(name, flags, access, { at, rotate, reason, requestId });
}
