import * as z from 'zod';
import { timestamp } from '../resources/fields.ts';
import {
  cancelledEventData,
  matchedEventData,
  OBJECT_EVENTS,
  objectEventData,
  rejectedEventData,
} from './events.ts';
import { TARGETS } from './parse-requeue.ts';
import { cancelRequest, dueRequest, requeueRequest } from './requeue.ts';
import { DUE_SUBJECT, EVENTS_SUBJECT, REQUEUE_SUBJECT } from './subjects.ts';

const ONE_TARGET = {
  oneOf: TARGETS.map((target) => ({ required: [target] })),
  dependencies: {
    name: { anyOf: [{ required: ['namespace'] }, { required: ['kind'] }] },
    backend: ['namespace'],
  },
};

function cloudEvent(types: readonly string[], data: z.ZodType): z.ZodType {
  return z.object({
    specversion: z.literal('1.0'),
    id: z.string(),
    source: z.string(),
    type: z.enum(types.map((what) => `dev.freshet.${what}`)),
    time: timestamp,
    datacontenttype: z.literal('application/json'),
    data,
  });
}

/** JSON Schemas of the messages in their plain form, by name. Those that Freshet sends may gain fields. */
export function messageSchemas(): Record<string, object> {
  const schemas = {
    requeue: requeueRequest.strict().meta({ description: requeueRequest.description, ...ONE_TARGET }),
    cancel: cancelRequest.strict().meta({ description: cancelRequest.description }),
    due: dueRequest.meta({ description: 'A request whose time has come.', ...ONE_TARGET }),
    'object-event': cloudEvent(OBJECT_EVENTS, objectEventData).describe('What happened to one object.'),
    'matched-event': cloudEvent(['matched', 'matched-part'], matchedEventData).describe(
      'What a request matched.',
    ),
    'cancelled-event': cloudEvent(['cancelled'], cancelledEventData).describe('What a cancel removed.'),
    'rejected-event': cloudEvent(['rejected'], rejectedEventData).describe('Why a request was refused.'),
  };
  return Object.fromEntries(
    Object.entries(schemas).map(([name, schema]) => [
      name,
      z.toJSONSchema(schema, { target: 'draft-7', io: 'input' }),
    ]),
  );
}

/** It refers to each of the schemas as ./NAME.schema.json. */
export function asyncApiDocument(version: string): object {
  const channel = (address: string, schemas: string[], parameters?: object): object => ({
    address,
    parameters,
    messages: Object.fromEntries(
      schemas.map((schema) => [schema, { payload: { $ref: `./${schema}.schema.json` } }]),
    ),
  });
  const channels = {
    requeue: channel(REQUEUE_SUBJECT, ['requeue', 'cancel']),
    due: channel(DUE_SUBJECT, ['due']),
    objectEvents: channel(`${EVENTS_SUBJECT}.{what}.{kind}.{namespace}.{name}`, ['object-event'], {
      what: { enum: OBJECT_EVENTS },
      kind: { description: 'In lower case.' },
      namespace: { description: '_ for a cluster-scoped object.' },
      name: { description: 'It may hold dots.' },
    }),
    matched: channel(`${EVENTS_SUBJECT}.{what}`, ['matched-event'], {
      what: { enum: ['matched', 'matched-part'] },
    }),
    cancelled: channel(`${EVENTS_SUBJECT}.cancelled`, ['cancelled-event']),
    rejected: channel(`${EVENTS_SUBJECT}.rejected`, ['rejected-event']),
  };
  const operations = Object.keys(channels).map((name) => [
    name,
    { action: name === 'requeue' ? 'receive' : 'send', channel: { $ref: `#/channels/${name}` } },
  ]);
  return {
    asyncapi: '3.0.0',
    info: { title: 'Freshet', version, description: 'The messages that Freshet takes and sends on NATS.' },
    defaultContentType: 'application/json',
    channels,
    operations: Object.fromEntries(operations) as object,
  };
}
