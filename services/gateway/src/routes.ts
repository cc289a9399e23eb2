import { createHash, randomUUID } from 'node:crypto';
import { isCancel, Json, MAX_REQUEUE_BYTES, parseRequeue, type RequeueRequest } from '@freshet/api';
import { type Freshet, InvalidRequestError, NotStoredError } from '@freshet/client';
import type { Counter, Logger } from '@freshet/runtime';
import { fastify, type FastifyError, type FastifyInstance, type FastifyRequest } from 'fastify';
import { meaningOf } from './aws-events.ts';
import { authenticate, type Caller } from './callers.ts';
import { Refusal } from './refusal.ts';

const REQUEUE = '/v1/requeue';
const AWS_WEBHOOK = '/v1/webhooks/aws';
const MAX_EVENT_BYTES = 256 * 1024;
const MAX_REQUESTS_IN_AN_EVENT = 100;
const RETRY_SOON = { 'retry-after': '1' };
const RETRY_LATER = { 'retry-after': '10' };

export interface Gateway {
  callers: readonly Caller[];
  /** Undefined while NATS is away. */
  client(): Freshet | undefined;
  log: Logger;
  answers: Counter<'route' | 'status'>;
}

export function createApp(gateway: Gateway): FastifyInstance {
  const app = fastify({ routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true } });
  const callerOf = (request: FastifyRequest): Caller =>
    authenticate(gateway.callers, request.headers.authorization);

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  // Before the body is read, so that a stranger costs next to nothing.
  app.addHook('onRequest', async (request) => {
    if (request.is404) throw unknownRoute(request);
    callerOf(request).charge(performance.now());
    if ((request.headers['content-encoding'] ?? 'identity') !== 'identity') {
      throw new Refusal(415, 'the body is compressed; send it as it is');
    }
    // The body is JSON whatever it is called: curl -d calls it a form.
    request.raw.headers['content-type'] = 'application/json';
  });

  app.post(REQUEUE, { bodyLimit: MAX_REQUEUE_BYTES }, async (request, reply) => {
    const parsed = parseRequeue(bodyOf(request), Date.now());
    if (!parsed.ok) throw new Refusal(400, parsed.problem);
    if (isCancel(parsed.value)) throw new Refusal(400, 'this route takes no cancel');
    const key = request.headers['idempotency-key']?.toString() || randomUUID();
    const requestId = parsed.value.requestId ?? idFrom(key);
    await store(gateway, callerOf(request), [{ ...parsed.value, requestId }], key);
    return reply.code(202).send({ requestId, at: parsed.value.at });
  });

  app.post(AWS_WEBHOOK, { bodyLimit: MAX_EVENT_BYTES }, async (request, reply) => {
    const json = Json.parse(bodyOf(request));
    if (!json) throw new Refusal(400, 'the body is not JSON; send the EventBridge event as it is');
    // A pipe sends its events in a list.
    const meanings = (json.type === 'array' ? json.elements : [json]).map((event) => {
      const meaning = meaningOf(event);
      if (!meaning.ok) throw new Refusal(400, meaning.problem);
      return { ...meaning.value, requestId: event.get('id')?.text.slice(0, 128) || randomUUID() };
    });
    const requests = meanings.flatMap((meaning) =>
      'names' in meaning
        ? meaning.names.map((id) => ({ id, reason: meaning.reason, requestId: meaning.requestId }))
        : [],
    );
    if (requests.length === 0)
      return {
        ignored:
          meanings.flatMap((meaning) => ('ignored' in meaning ? meaning.ignored : []))[0] ?? 'it is empty',
      };
    if (requests.length > MAX_REQUESTS_IN_AN_EVENT) {
      throw new Refusal(413, `it names over ${MAX_REQUESTS_IN_AN_EVENT} values; send smaller batches`);
    }
    // EventBridge delivers at least once, and a repeat has the same event id.
    await store(gateway, callerOf(request), requests, 'aws');
    return reply.code(202).send({ ids: requests.map(({ id }) => id) });
  });

  app.setErrorHandler((error: FastifyError, request, reply) => {
    const { status, message, headers } = refusalFor(error, request);
    gateway.log[status >= 500 ? 'warn' : 'debug'](
      { error, status, route: request.routeOptions.url },
      'refused a request',
    );
    return reply.code(status).headers(headers).send({ error: message });
  });
  app.addHook('onResponse', async (request, reply) => {
    gateway.answers.inc({ route: request.routeOptions.url ?? 'other', status: reply.statusCode });
  });
  return app;
}

async function store(
  gateway: Gateway,
  caller: Caller,
  requests: RequeueRequest[],
  key: string,
): Promise<void> {
  const confined = requests.flatMap((request) => caller.confine(request));
  const client = gateway.client();
  if (!client) throw new Refusal(503, 'NATS is away; try again', RETRY_SOON);
  // The caller's own retries know better than ours how long it can wait.
  await Promise.all(
    confined.map((request) =>
      client.requeue(request, { idempotencyKey: caller.idempotencyKey(key, request), timeoutMs: 0 }),
    ),
  );
}

function bodyOf({ body }: FastifyRequest): Buffer {
  return Buffer.isBuffer(body) ? body : Buffer.alloc(0);
}

/** A repeat gets the same requestId as the request that it repeats. */
function idFrom(idempotencyKey: string): string {
  return createHash('sha256').update(idempotencyKey).digest('hex').slice(0, 32);
}

function unknownRoute({ url }: FastifyRequest): Refusal {
  const isRoute = [REQUEUE, AWS_WEBHOOK].includes(url.replace(/\/?(\?.*)?$/, ''));
  if (isRoute) return new Refusal(405, 'this route takes POST', { allow: 'POST' });
  return new Refusal(404, `no such route; use POST ${REQUEUE} or POST ${AWS_WEBHOOK}`);
}

function refusalFor(error: FastifyError, request: FastifyRequest): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof InvalidRequestError) return new Refusal(400, error.message);
  if (error instanceof NotStoredError)
    return new Refusal(503, error.message, error.reason === 'unavailable' ? RETRY_SOON : RETRY_LATER);
  const { statusCode = 500 } = error;
  if (statusCode === 413)
    return new Refusal(
      413,
      `the body is too large; shorten it to at most ${request.routeOptions.bodyLimit} bytes`,
    );
  if (statusCode < 500) return new Refusal(400, 'the body does not match its headers; check Content-Length');
  return new Refusal(500, "the gateway failed; see the gateway's log");
}
