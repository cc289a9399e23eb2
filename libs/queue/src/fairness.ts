import { Recent } from '@freshet/runtime';
import type { Job } from './job.ts';

/** Every so many starts, the priority that has gone longest without one gets it, so that none starves. */
const ROTATE_EVERY = 8;
const REMEMBER_MS = 5 * 60_000;

/** Chooses among the jobs that could start: by priority, and then fairly between namespaces. */
export class Fairness {
  readonly #lastStartByPriority = [0, 0, 0];
  /** For each priority. */
  readonly #lastStartByNamespace = [0, 1, 2].map(() => new Recent<number>(REMEMBER_MS));
  #starts = 0;

  /**
   * The namespace with the fewest running jobs goes first, so one whose jobs are slow does not gain by that.
   * Namespaces with equally many go round-robin.
   */
  choose<T extends { job: Job }>(candidates: readonly T[], runningIn: (namespace: string) => number): T {
    const rotates = ++this.#starts % ROTATE_EVERY === 0;
    const lastStartOf = ({ priority, namespace }: Job): number =>
      this.#lastStartByNamespace[priority]?.get(namespace) ?? 0;
    const rankOf = ({ priority }: Job): number => (rotates ? (this.#lastStartByPriority[priority] ?? 0) : 0);
    const compare = (a: Job, b: Job): number =>
      rankOf(a) - rankOf(b) ||
      a.priority - b.priority ||
      runningIn(a.namespace) - runningIn(b.namespace) ||
      lastStartOf(a) - lastStartOf(b) ||
      a.since - b.since;

    const chosen = candidates.reduce((best, other) => (compare(other.job, best.job) < 0 ? other : best));
    const { priority, namespace } = chosen.job;
    this.#lastStartByPriority[priority] = this.#starts;
    this.#lastStartByNamespace[priority]?.set(namespace, this.#starts);
    return chosen;
  }
}
