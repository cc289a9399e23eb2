import { createHash, randomUUID } from 'node:crypto';
import { isCancel, Json, MAX_REQUEUE_BYTES, type RequeueMessage } from '@freshet/api';
import { type Freshet, InvalidRequestError, NotStoredError, type RequeueOptions } from '@freshet/client';
import type { Counter, Logger } from '@freshet/runtime';
import {
  fastify,
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
} from 'fastify';
import { meaningOf } from './aws-events.ts';
import { authenticate, type Caller } from './callers.ts';
import { cancelInUrl, messageInBody } from './messages.ts';
import { Refusal } from './refusal.ts';

const REQUEUE = '/v1/requeue';
const TIMERS = '/v1/timers';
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
  const app = fastify({
    routerOptions: { ignoreTrailingSlash: true, ignoreDuplicateSlashes: true },
    frameworkErrors: refuse,
  });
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

  app.post(REQUEUE, { bodyLimit: MAX_REQUEUE_BYTES }, (request, reply) =>
    submit(messageInBody(bodyOf(request)), request, reply),
  );

  app.delete(`${TIMERS}/*`, { bodyLimit: MAX_REQUEUE_BYTES }, (request, reply) => {
    if (bodyOf(request).length > 0) throw new Refusal(400, 'this route takes no body; use ?namespace=NS');
    return submit(cancelInUrl(request.url, request.query as object), request, reply);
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
        ? meaning.names.map((id) => ({ id, ...meaning.fields, requestId: meaning.requestId }))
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

  app.setErrorHandler(refuse);
  app.addHook('onResponse', async (request, reply) => {
    gateway.answers.inc({ route: request.routeOptions.url ?? 'other', status: reply.statusCode });
  });
  return app;

  async function submit(
    message: RequeueMessage,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<FastifyReply> {
    const key = request.headers['idempotency-key']?.toString() || randomUUID();
    const requestId = message.requestId ?? idFrom(key);
    await store(gateway, callerOf(request), [{ ...message, requestId }], key);
    return reply.code(202).send({ requestId, at: isCancel(message) ? undefined : message.at });
  }

  function refuse(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
    const { status, message, headers } = refusalFor(error, request);
    gateway.log[status >= 500 ? 'warn' : 'debug'](
      { error, status, route: request.routeOptions.url },
      'refused a request',
    );
    void reply.code(status).headers(headers).send({ error: message });
  }
}

async function store(
  gateway: Gateway,
  caller: Caller,
  messages: RequeueMessage[],
  key: string,
): Promise<void> {
  const confined = messages.flatMap((message) => caller.confine(message));
  const client = gateway.client();
  if (!client) throw new Refusal(503, 'NATS is away; try again', RETRY_SOON);
  // The caller's own retries know better than ours how long it can wait.
  await Promise.all(
    confined.map((message) =>
      send(client, message, { idempotencyKey: caller.idempotencyKey(key, message), timeoutMs: 0 }),
    ),
  );
}

function send(client: Freshet, message: RequeueMessage, options: RequeueOptions): Promise<unknown> {
  if (!isCancel(message)) return client.requeue(message, options);
  const { cancel: timerId, ...rest } = message;
  return client.cancel({ timerId, ...rest }, options);
}

function bodyOf({ body }: FastifyRequest): Buffer {
  return Buffer.isBuffer(body) ? body : Buffer.alloc(0);
}

/** A repeat gets the same requestId as the request that it repeats. */
function idFrom(idempotencyKey: string): string {
  return createHash('sha256').update(idempotencyKey).digest('hex').slice(0, 32);
}

function unknownRoute({ method, url }: FastifyRequest): Refusal {
  if (method !== 'DELETE' && url.startsWith(`${TIMERS}/`))
    return new Refusal(405, 'this route takes DELETE', { allow: 'DELETE' });
  const isRoute = [REQUEUE, AWS_WEBHOOK].includes(url.replace(/\/?(\?.*)?$/, ''));
  if (isRoute) return new Refusal(405, 'this route takes POST', { allow: 'POST' });
  return new Refusal(404, `no such route; use POST ${REQUEUE}, DELETE ${TIMERS}/ID or POST ${AWS_WEBHOOK}`);
}

function refusalFor(error: FastifyError, request: FastifyRequest): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof InvalidRequestError) return new Refusal(400, error.message);
  if (error instanceof NotStoredError)
    return new Refusal(503, error.message, error.reason === 'unavailable' ? RETRY_SOON : RETRY_LATER);
  if (error.code === 'FST_ERR_BAD_URL')
    return new Refusal(400, "the path is not percent-encoded UTF-8; write a '%' as %25");
  const { statusCode = 500 } = error;
  if (statusCode === 413)
    return new Refusal(
      413,
      `the body is too large; shorten it to at most ${request.routeOptions.bodyLimit} bytes`,
    );
  if (statusCode < 500) return new Refusal(400, 'the body does not match its headers; check Content-Length');
  return new Refusal(500, "the gateway failed; see the gateway's log");
}
