/** Lower goes first. */
export const PRIORITY = { high: 0, normal: 1, low: 2 } as const;
export type Priority = (typeof PRIORITY)[keyof typeof PRIORITY];

export interface BackendHint {
  key: string;
  /** The newest resourceVersion of the backend and its credentials that the job's publisher knew. */
  version: string;
}

/** All that the queue knows of a piece of work. */
export interface Job {
  /** A newer job replaces a waiting one that has the same id. */
  id: string;
  namespace: string;
  priority: Priority;
  /** When it was first queued. A namespace's oldest job goes first. */
  since: number;
  /** It starts only when each of these can take it. */
  backends?: readonly BackendHint[];
  /** The longest wait between retries. Default: 15 s. */
  maxBackoffMs?: number;
  /** If there is no room for it, it stays with the broker for at least this long. */
  minOverflowDelayMs?: number;
}

/** What a backend's limiter tells the queue. */
export interface BackendLoad {
  /** How many jobs it can serve at once now. */
  capacity: number;
  /** How many of its requests are open or waiting. */
  pending: number;
}

/** What the broker is to do with the job's message. */
export type Disposition = 'done' | { againInMs: number };

/** `retry`: it did not get through. `locked`: someone else is working on the same object. */
export type Result = Disposition | 'retry' | 'locked';
