import { MINUTE, SECOND } from '@freshet/api';
import { decodeWork, type Delivery, type Lane } from '@freshet/bus';
import type { Engine } from '@freshet/engine';
import type { Disposition } from '@freshet/queue';
import { Recent, systemClock } from '@freshet/runtime';
import type { SecretSyncKind } from './kind.ts';

/** Hands the messages of the three lanes to the engine. */
export class Lanes {
  /** The messages whose expiry has been looked at. One that waits for a backend is delivered many times. */
  readonly #expiryChecked = new Recent<true>(MINUTE);

  constructor(
    private readonly engine: Engine,
    private readonly kind: SecretSyncKind,
  ) {}

  async handle(lane: Lane, delivery: Delivery): Promise<Disposition> {
    const message = decodeWork(lane, delivery);
    if (!message) return 'done';
    const id = { seq: delivery.seq, time: delivery.time, fired: message.fired };
    const work = { ...message, id, receivedAt: performance.now() };

    // An expiry is reported on time however long the read must wait, by a second job that needs no backend.
    const checkExpiry = async (): Promise<void> => {
      const result = await this.engine.submit(this.kind, { ...work, lane: 'due', expiryOnly: true });
      if (result === 'done') this.#expiryChecked.set(delivery.id, true);
    };
    const cancel =
      work.expiresAt === undefined || this.#expiryChecked.get(delivery.id)
        ? undefined
        : systemClock.after(Math.max(work.expiresAt - Date.now(), 0) + SECOND / 2, () => void checkExpiry());
    return this.engine.submit(this.kind, work).finally(cancel);
  }
}
