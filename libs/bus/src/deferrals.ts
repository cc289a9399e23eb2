import { epochMs } from '@freshet/api';
import * as z from 'zod';
import type { Bus } from './bus.ts';
import { decode } from './delivery.ts';
import { removeStored, storedMessage } from './stored.ts';
import { SCHEDULE_SUBJECT, STREAMS } from './topology.ts';

/** The schedule stream keeps one message for each subject, and schedulers pass over those that name no object. */
const PREFIX = `${SCHEDULE_SUBJECT}.namespace.`;
const STREAM = STREAMS.schedule.name;

const body = z.object({ since: epochMs });

/** Says that requests which fired at `since` or later have yet to be matched in a namespace. */
export interface Deferral {
  since: number;
  seq: number;
}

/** Keeps one deferral for each namespace, however many requests it stands for. */
export interface DeferralStore {
  namespaces(): Promise<string[]>;
  get(namespace: string): Promise<Deferral | undefined>;
  set(namespace: string, since: number): Promise<unknown>;
  /** Leaves one that was set after this one was read. */
  remove(deferral: Deferral): Promise<void>;
}

export function deferralStore(bus: Bus): DeferralStore {
  return {
    async namespaces() {
      const { state } = await bus.manager.streams.info(STREAM, { subjects_filter: `${PREFIX}*` });
      return Object.keys(state.subjects ?? {}).map((subject) => subject.slice(PREFIX.length));
    },
    async get(namespace) {
      const stored = await storedMessage(bus, STREAM, { last_by_subj: PREFIX + namespace });
      return stored && { since: decode(body, stored.data)?.since ?? 0, seq: stored.seq };
    },
    set: (namespace, since) => bus.publish(PREFIX + namespace, { since }),
    remove: ({ seq }) => removeStored(bus, STREAM, seq),
  };
}
