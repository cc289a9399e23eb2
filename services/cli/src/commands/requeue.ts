import { randomUUID } from 'node:crypto';
import {
  EVENTS_SUBJECT,
  formatTime,
  LATEST_TIME,
  parseDuration,
  parseRequeue,
  printable,
  refOf,
  REQUEUE_SUBJECT,
  type RequeueRequest,
  SECOND,
} from '@freshet/api';
import { type Bus, decodeEvent } from '@freshet/bus';
import { within } from '@freshet/runtime';
import { connectOnce } from '../connect.ts';
import { describeTarget } from '../event-line.ts';
import { UsageError } from '../usage-error.ts';

const PATIENCE_MS = 10 * SECOND;
/** The count is a courtesy that catches a misspelt target. The request is safe without it. */
const WAIT_FOR_COUNT_MS = 2 * SECOND;

export interface RequeueFlags extends Omit<RequeueRequest, 'name' | 'kind'> {
  allNamespaces?: boolean;
  in?: string;
  json?: boolean;
}

export async function requeue(
  name: string | undefined,
  flags: RequeueFlags,
  settings: { natsUrl: URL[]; kubeconfig: string },
): Promise<void> {
  const request = await requestFrom(name, flags, settings.kubeconfig);
  const isTimed = Date.parse(request.at ?? '') > Date.now();

  const bus = await connectOnce(settings.natsUrl);
  const matched = matchCount(bus, request.requestId);
  await bus
    .publish(REQUEUE_SUBJECT, request, { id: randomUUID(), patienceMs: PATIENCE_MS })
    .catch((error: Error) => {
      throw new Error(`NATS did not store the request (${error.message}); try again`);
    });
  const count = isTimed
    ? undefined
    : await within(WAIT_FOR_COUNT_MS, 'the watcher', matched).catch(() => undefined);
  await bus.close();

  const result = isTimed
    ? `will be synced at ${request.at}`
    : count === undefined
      ? 'stored, and not matched yet; are the scheduler and the watcher running?'
      : `${count} matched`;
  const line = flags.json
    ? JSON.stringify({ ...request, count })
    : `Requeue of ${describeTarget(request)}: ${result}`;
  process.stdout.write(`${flags.json ? line : printable(line)}\n`);
}

async function requestFrom(
  name: string | undefined,
  flags: RequeueFlags,
  kubeconfig: string,
): Promise<RequeueRequest> {
  const { id, selector, backend, clusterBackend, reason, requestId } = flags;
  const object = refOf(name?.replace(/^secretsyncs?(\.freshet\.dev)?\//i, '') ?? '');
  if (flags.allNamespaces && (name || backend))
    throw new UsageError('a name is looked for in one namespace; use -n, not -A');
  if (object.namespace && object.namespace !== (flags.namespace ?? object.namespace)) {
    throw new UsageError('the name and -n give different namespaces; leave one out');
  }
  const isLocal = !flags.allNamespaces && (name || backend || selector);
  const request = {
    name: object.name,
    id,
    selector,
    backend,
    clusterBackend,
    namespace:
      object.namespace || flags.namespace || (isLocal ? await contextNamespace(kubeconfig) : undefined),
    at: flags.in === undefined ? flags.at : timeIn(flags.in),
    reason,
    requestId: requestId || randomUUID(),
  };
  // An unset shell variable must not turn "later" into "now".
  if (flags.at === '') throw new UsageError('--at is empty; give a time, or leave it out');
  const parsed = parseRequeue(Buffer.from(JSON.stringify(request)), Date.now());
  if (!parsed.ok) throw new UsageError(parsed.problem);
  return parsed.value;
}

function timeIn(duration: string): string {
  const ms = parseDuration(duration);
  if (!ms.ok) throw new UsageError(`--in: ${ms.problem}`);
  return formatTime(Math.min(Date.now() + Math.ceil(ms.value), LATEST_TIME));
}

async function contextNamespace(kubeconfig: string): Promise<string> {
  const { KubeClient } = await import('@freshet/kube');
  try {
    return KubeClient.fromKubeconfig(kubeconfig).namespace;
  } catch (error) {
    throw new UsageError(
      `give a namespace with -n, since none can be taken from a kubeconfig: ${(error as Error).message}`,
    );
  }
}

function matchCount(bus: Bus, requestId: string | undefined): Promise<number> {
  return new Promise((resolve) => {
    bus.connection.subscribe(`${EVENTS_SUBJECT}.matched`, {
      callback(error, message) {
        const event = error ? undefined : decodeEvent(message.data);
        if (event?.type === 'dev.freshet.matched' && event.data.requestId === requestId)
          resolve(event.data.count);
      },
    });
  });
}
