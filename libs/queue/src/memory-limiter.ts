import {
  type Backpressure,
  type Clock,
  type Release,
  Semaphore,
  systemClock,
  TransportError,
} from '@freshet/runtime';

const KiB = 1024;
/** A job that has received more than `above` needs a permit of that class, and of each before it. */
const SIZE_CLASSES = [
  { above: 64 * KiB, permits: 48, perNamespace: 12 },
  { above: 256 * KiB, permits: 12, perNamespace: 3 },
  { above: 3072 * KiB, permits: 2, perNamespace: 1 },
];
const MAX_WAIT_MS = 60_000;

interface Account {
  namespace: string;
  bytes: number;
  permits: Promise<Release>[];
  /** Pending until the job has all the permits that it needs. */
  wait?: Promise<void>;
  isClosed?: boolean;
}

/**
 * Bounds the bytes that all running jobs hold. Nobody knows a value's size before it is read, so its reply is held
 * back in the socket until there is room. A job with small values never waits, and permits are always taken in the
 * same order, so jobs cannot deadlock over them.
 */
export class MemoryLimiter {
  readonly #classes = SIZE_CLASSES.map(({ above, permits, perNamespace }) => ({
    above,
    semaphore: new Semaphore(permits, perNamespace, permits / 2),
  }));

  constructor(private readonly clock: Clock = systemClock) {}

  /** The task passes `backpressure` to each of its reads, which charges their bytes to this job. */
  async run<T>(namespace: string, task: (backpressure: Backpressure) => Promise<T>): Promise<T> {
    const account: Account = { namespace, bytes: 0, permits: [] };
    try {
      return await task((bytes) => this.#charge(account, bytes));
    } finally {
      account.isClosed = true;
      for (const permit of account.permits) void permit.then((release) => release());
    }
  }

  #charge(account: Account, bytes: number): Promise<void> | undefined {
    account.bytes += bytes;
    if (!account.wait && this.#nextNeededBy(account)) account.wait = this.#acquireFor(account);
    return account.wait;
  }

  #nextNeededBy({ bytes, permits, isClosed }: Account): Semaphore | undefined {
    const next = this.#classes[permits.length];
    return next && bytes > next.above && !isClosed ? next.semaphore : undefined;
  }

  async #acquireFor(account: Account): Promise<void> {
    for (let semaphore; (semaphore = this.#nextNeededBy(account));) {
      const permit = semaphore.acquire(account.namespace);
      account.permits.push(permit);
      await new Promise<void>((resolve, reject) => {
        const cancel = this.clock.after(MAX_WAIT_MS, () => reject(new TransportError('ENOBUFS')));
        void permit.then(cancel).then(resolve);
      });
    }
    account.wait = undefined;
  }
}
