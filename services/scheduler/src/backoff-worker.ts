import { SECOND } from '@freshet/api';
import { backoff } from '@freshet/runtime';
import { type Job, Worker } from 'bullmq';

/** When Redis refuses a command, BullMQ's own worker sends it again at once or after 100 ms, for as long as that lasts. */
export class BackoffWorker<Data> extends Worker<Data> {
  /** How many commands Redis has refused since it last answered a request for a job. */
  refusals = 0;

  constructor(...parameters: ConstructorParameters<typeof Worker<Data>>) {
    super(...parameters);
    this.on('error', ({ name }) => {
      if (name === 'ReplyError') this.refusals++;
    });
  }

  /** BullMQ gives no time where it pauses after an error. */
  override delay(...[ms, abortController]: Parameters<Worker['delay']>): Promise<void> {
    return super.delay(ms ?? backoff(this.refusals + 1, 100, 2 * SECOND), abortController);
  }

  protected override async moveToActive(token: string, name?: string): Promise<Job<Data>> {
    try {
      const job = await super.moveToActive(token, name);
      this.refusals = 0;
      return job;
    } catch (error) {
      await this.delay();
      throw error;
    }
  }
}
