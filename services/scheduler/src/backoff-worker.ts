import { SECOND } from '@freshet/api';
import { backoff, sleep } from '@freshet/runtime';
import { type Job, Worker } from 'bullmq';

/** When Redis refuses to hand out a job, BullMQ's own worker asks again at once, for as long as that lasts. */
export class BackoffWorker<Data> extends Worker<Data> {
  /** How many times in a row Redis has refused. */
  failures = 0;

  protected override async moveToActive(token: string, name?: string): Promise<Job<Data>> {
    try {
      const job = await super.moveToActive(token, name);
      this.failures = 0;
      return job;
    } catch (error) {
      await sleep(backoff(++this.failures, 100, 5 * SECOND));
      throw error;
    }
  }
}
