import type { ObjectRef } from '@freshet/api';
import type { Lock } from '@freshet/bus';
import type { Job, Result } from '@freshet/queue';
import type { Backpressure } from '@freshet/runtime';
import type { Notice } from './notices.ts';

/** The decisions that need no action. The engine carries them out itself. */
export type Idle = { action: 'nothing' } | { action: 'wait'; ms: number };

/** What an action leaves to be told and stored. It holds no values. */
export interface Report {
  notices?: Notice[];
  /** Stores the object's new state. It runs after the notices, so a crash repeats them and loses none. */
  save?: () => Promise<Result>;
  /** For a report with nothing to store. Default: done. */
  result?: Result;
}

/** All that the engine needs to know of one kind of object. */
export interface Kind<Work, Loaded, Action extends { action: string }> {
  /** What the queue needs to know, from the work alone. */
  jobOf(work: Work): Job;
  /** No two reconciles with the same lock run at once, in any replica. */
  lockOf(work: Work): ObjectRef;
  /** Reads the object, its state, and what it depends on. A read that can return values takes `backpressure`, here and in `act`. */
  load(work: Work, backpressure: Backpressure): Promise<Loaded>;
  /** A pure function. */
  decide(loaded: Loaded, now: number): Action | Idle;
  act(action: Action, lock: Pick<Lock, 'held'>, backpressure: Backpressure): Promise<Report>;
}
