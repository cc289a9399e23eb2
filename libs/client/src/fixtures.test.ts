// The Go client's tests read the same fixtures, which keeps the two clients alike.
import { readFileSync } from 'node:fs';
import {
  cancelledEventData,
  matchedEventData,
  OBJECT_EVENTS,
  objectEventData,
  rejectedEventData,
} from '@freshet/api';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { InvalidRequestError } from './errors.ts';
import { cancelMessage, plainForm, send } from './requeue.ts';
import { Wait } from './wait.ts';

const fixtures = (file) =>
  Object.entries(JSON.parse(readFileSync(new URL(`../fixtures/${file}`, import.meta.url), 'utf8')));
const publishedSchema = (name) =>
  new Ajv().compile(
    JSON.parse(readFileSync(new URL(`../../../docs/schemas/${name}.schema.json`, import.meta.url), 'utf8')),
  );
const schemas = { requeue: publishedSchema('requeue'), cancel: publishedSchema('cancel') };
const namesOf = (objects) => objects.map(({ name }) => name);

test.for(fixtures('messages.json'))('the message for %s', async ([, { requeue, cancel, sent, problem }]) => {
  const encode = () => (cancel ? cancelMessage(cancel) : plainForm(requeue));
  if (problem) {
    expect(encode).toThrow(InvalidRequestError);
    expect(encode).toThrow(problem);
  } else {
    const bodies = [];
    const publish = async (_subject, body) => ({ seq: bodies.push(JSON.parse(body)) });
    await send({ publish }, encode(), {});
    expect(bodies).toEqual([sent]);
    const validate = cancel ? schemas.cancel : schemas.requeue;
    validate(sent);
    expect(validate.errors).toBeNull();
  }
});

test.for(fixtures('idempotency-keys.json'))('the header for a key: %s', async ([, { key, header }]) => {
  const sent = [];
  const publish = async (_subject, _body, { msgID }) => ({ seq: sent.push(msgID) });
  await send({ publish }, {}, { idempotencyKey: key });
  expect(sent).toEqual([header]);
});

test.for([
  [objectEventData, OBJECT_EVENTS],
  [matchedEventData, ['matched', 'matched-part']],
  [cancelledEventData, ['cancelled']],
  [rejectedEventData, ['rejected']],
])('the events fit their schema, and leave out none of its fields: %#', ([schema, types]) => {
  const events = fixtures('events.json').map(([, event]) => event);
  const samples = types.flatMap((what) => {
    const ofType = events.filter(({ type }) => type === `dev.freshet.${what}`);
    expect(ofType).not.toEqual([]);
    return ofType.map(({ data }) => schema.strict().parse(data));
  });
  expect(new Set(samples.flatMap(Object.keys))).toEqual(new Set(Object.keys(schema.shape)));
});

test.for(fixtures('waits.json'))('a wait that sees %s', ([, { requeue, seq, events, ...expected }]) => {
  const wait = new Wait({ request: requeue, seq });
  for (const event of events) wait.see(event);
  const { outcome, objects, pending } = wait.result;
  expect({ outcome, answered: namesOf(objects), pending: namesOf(pending) }).toEqual(expected);
  expect(wait.isOver).toBe(outcome !== 'timeout');
});
