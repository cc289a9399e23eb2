import type { Demands, InputVersions, PendingRequest, Trigger, WorkId } from '@freshet/api';
import type { Lag } from './lag.ts';
import type { Outcome } from './outcome.ts';

/** One try at a sync: why it was made, on what, and what came of it. It holds no values. */
export interface Attempt {
  trigger: Trigger;
  workId: WorkId;
  /** When the request that it serves was due. */
  dueAt?: number;
  inputs: InputVersions;
  demands: Demands;
  /** Those that the work brought, and those that the status still owed. */
  requests: PendingRequest[];
  began: number;
  ended: number;
  outcome: Outcome;
  lag: Lag | undefined;
}
