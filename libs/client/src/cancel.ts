import type { CancelMessage, FreshetEvent } from './messages.ts';
import type { Receipt } from './requeue.ts';

export interface CancelResult {
  requestId: string;
  /** `unmatched`: no such request was pending. After a `timeout`, the cancel still stands. */
  outcome: 'cancelled' | 'unmatched' | 'rejected' | 'timeout';
  /** How many requests were removed: 0 or 1. Undefined if it was rejected, or time ran out. */
  count?: number;
  /** Why it was rejected. */
  message?: string;
}

/** Follows one cancel through the events. */
export class CancelWait {
  result: CancelResult;

  constructor(private readonly receipt: Receipt<CancelMessage>) {
    this.result = { requestId: receipt.request.requestId, outcome: 'timeout' };
  }

  get isOver(): boolean {
    return this.result.outcome !== 'timeout';
  }

  see({ type, source, data }: FreshetEvent): void {
    const { requestId } = this.result;
    if (type === 'dev.freshet.rejected' && data.requestId === requestId) {
      this.result = { requestId, outcome: 'rejected', message: data.message };
    }
    if (type === 'dev.freshet.cancelled' && source === 'freshet/scheduler' && data.seq === this.receipt.seq) {
      this.result = { requestId, outcome: data.count > 0 ? 'cancelled' : 'unmatched', count: data.count };
    }
  }
}
