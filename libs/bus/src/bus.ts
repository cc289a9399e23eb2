import { randomUUID } from 'node:crypto';
import { eventSubject, type FreshetEvent, SECOND, toCloudEvent } from '@freshet/api';
import { isForbidden, whatIsForbidden } from '@freshet/client/access';
import { endOfTurn, retry, type Service, SettingError, sleep, within } from '@freshet/runtime';
import {
  type ConnectionOptions,
  createInbox,
  ErrorCode,
  Events,
  type JetStreamClient,
  type JetStreamManager,
  type NatsConnection,
  NatsError,
  type PubAck,
} from 'nats';
import { connectToNats } from './connect.ts';
import { explainOutages } from './outages.ts';
import { raiseReplicas } from './replicas.ts';
import { answerPings } from './ping.ts';
import { busSettings, type BusValues } from './settings.ts';
import { ensureStreams } from './topology.ts';

export interface PublishOptions {
  /** The broker stores one message for each id, which makes a repeat harmless. */
  id?: string;
  /** How long to keep trying while the broker is away. Needs an id. */
  retryForMs?: number;
  /** Stores it only if this is the stream's last sequence. */
  after?: number;
  /** Stores it only if this is the sequence of the subject's last message, or 0 and there is none. */
  replaces?: number;
}

/** A connection to NATS on which Freshet's streams exist. */
export class Bus {
  readonly jetstream: JetStreamClient;
  readonly #reconnectListeners = new Set<() => void>();
  #connected = true;
  #repair: Promise<void> | undefined;

  private constructor(
    readonly connection: NatsConnection,
    readonly manager: JetStreamManager,
    private readonly source: string,
    readonly values: BusValues,
  ) {
    this.jetstream = connection.jetstream();
    void this.#followStatus();
  }

  /** One attempt to connect. Once connected, it reconnects for ever. */
  static async connect(values: BusValues, client: string, options?: ConnectionOptions): Promise<Bus> {
    const connection = await connectToNats(values, client, options);
    const manager = await connection.jetstreamManager({ checkAPI: false });
    return new Bus(connection, manager, `freshet/${client}`, values);
  }

  /**
   * Waits for the broker, since services and servers may start in any order. A service that `onlyProduces` also
   * runs as a user who may not look at the streams.
   */
  static async join(service: Service, values: BusValues, { onlyProduces = false } = {}): Promise<Bus> {
    for (let bus: Bus | undefined; ; await sleep(SECOND)) {
      try {
        const joined = (bus ??= await Bus.connect(values, service.name));
        await (onlyProduces ? joined.ensureStreamsIfAllowed() : joined.ensureStreams());
        service.readyWhen('nats', () => joined.connected);
        service.onStop(() => joined.close());
        answerPings(joined.connection, service);
        void explainOutages(service, values, () => joined.connected);
        if (!onlyProduces) void raiseReplicas(service, joined.manager, values.natsReplicas ?? 1);
        return joined;
      } catch (error) {
        if (error instanceof SettingError) throw error;
        if (isForbidden(error)) {
          throw new SettingError(busSettings.natsUser, `lacks rights: ${whatIsForbidden(error)}`);
        }
        service.log.warn({ error, servers: values.natsUrl.map(({ host }) => host) }, 'waiting for NATS');
      }
    }
  }

  get connected(): boolean {
    return this.#connected && !this.connection.isClosed();
  }

  /** Returns a function that removes the listener. */
  onReconnect(listener: () => void): () => void {
    this.#reconnectListeners.add(listener);
    return () => this.#reconnectListeners.delete(listener);
  }

  ensureStreams(): Promise<void> {
    this.#repair ??= ensureStreams(this.connection, this.manager, this.values.natsReplicas ?? 1).finally(
      () => (this.#repair = undefined),
    );
    return this.#repair;
  }

  async ensureStreamsIfAllowed(): Promise<void> {
    await this.ensureStreams().catch((error: unknown) => {
      if (!isForbidden(error)) throw error;
    });
  }

  /** A new subject for replies. */
  inbox(): string {
    return createInbox(this.values.natsInboxPrefix);
  }

  /** Resolves once the broker has stored the message, with its sequence in the stream. */
  async publish(subject: string, body: object, options: PublishOptions = {}): Promise<number> {
    const { id, retryForMs = 0, after, replaces } = options;
    const conditions = { msgID: id, expect: { lastSequence: after, lastSubjectSequence: replaces } };
    const send = (): Promise<PubAck> => this.jetstream.publish(subject, JSON.stringify(body), conditions);
    await endOfTurn();
    const { seq } = await retry({ forMs: retryForMs, pauseAfter: () => 0 }, () =>
      send().catch(async (error: unknown) => {
        if (!(error instanceof NatsError) || error.code !== ErrorCode.NoResponders.valueOf()) throw error;
        // A stream that refuses a message answers with the same code, and the client reports only that.
        if (error.api_error) throw Object.assign(error, { message: error.api_error.description });
        await this.ensureStreams();
        return send();
      }),
    );
    return seq;
  }

  /**
   * Give an event that may be emitted twice an id that stays the same, so that consumers can tell. The broker
   * keeps both, since the second may answer a request that the first did not.
   */
  async emit(event: FreshetEvent, { id = randomUUID(), retryForMs }: PublishOptions = {}): Promise<void> {
    const cloudEvent = toCloudEvent(event, id, this.source, Date.now());
    await this.publish(eventSubject(event), cloudEvent, { id: randomUUID(), retryForMs });
  }

  async close(): Promise<void> {
    // Acknowledgements are buffered, and one that is lost costs a second delivery.
    if (this.connected) await within(SECOND, 'NATS', this.connection.flush()).catch(() => {});
    await this.connection.close();
  }

  async #followStatus(): Promise<void> {
    for await (const { type } of this.connection.status()) {
      if (type === Events.Disconnect) this.#connected = false;
      if (type !== Events.Reconnect) continue;
      this.#connected = true;
      for (const listener of this.#reconnectListeners) listener();
    }
  }
}
