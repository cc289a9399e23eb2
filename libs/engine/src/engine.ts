import type { Disposition, WorkQueue } from '@freshet/queue';
import type { Kind } from './kind.ts';
import { reconcile, type ReconcileTools } from './reconcile.ts';

/** One queue in front of one reconcile loop, for all the kinds of a process. */
export class Engine {
  constructor(
    private readonly queue: WorkQueue,
    private readonly tools: ReconcileTools,
  ) {}

  /** Whoever submits work keeps it, and submits it again unless it is done. */
  submit<Work, Loaded, Action extends { action: string }>(
    kind: Kind<Work, Loaded, Action>,
    work: Work,
  ): Promise<Disposition> {
    return this.queue.run(kind.jobOf(work), (backpressure) =>
      reconcile(this.tools, kind, work, backpressure),
    );
  }
}
