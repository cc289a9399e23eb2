import { type Backpressure, type HttpReply, TransportError } from '@freshet/runtime';
import type { Dispatcher } from 'undici';

/** Node's own codes for the same faults, which callers know. */
const CODES: Partial<Record<string, string>> = {
  UND_ERR_CONNECT_TIMEOUT: 'ETIMEDOUT',
  UND_ERR_SOCKET: 'ECONNRESET',
};

export interface ExchangeOptions {
  /** For the whole exchange. It starts again after we have kept the sender waiting. */
  deadlineMs: number;
  signal?: AbortSignal;
  backpressure?: Backpressure;
  /** Takes the body of a successful reply as it arrives, which leaves the reply's own `body` empty. */
  stream?: BodyStream;
}

export interface BodyStream {
  onOpen(): void;
  /** If it throws, the exchange fails with that error. */
  onData(chunk: Buffer): void;
}

/** Sends one request and gives its reply. It uses undici's handlers, which cost less than a stream for each reply. */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  options: ExchangeOptions,
): Promise<HttpReply> {
  return new Promise((resolve, reject) =>
    dispatcher.dispatch(request, new Receiver(options, resolve, reject)),
  );
}

export function transportErrorOf(error: Error): TransportError {
  const { code } = TransportError.from(error);
  return new TransportError(CODES[code] ?? code);
}

function endsConnection(headers: HttpReply['headers']): boolean {
  const isDelimited = 'content-length' in headers || 'transfer-encoding' in headers;
  return !isDelimited || /close/i.test(String(headers.connection));
}

class Receiver implements Dispatcher.DispatchHandler {
  readonly #chunks: Buffer[] = [];
  #status = 0;
  #headers: HttpReply['headers'] = {};
  #stream: BodyStream | undefined;
  #controller: Dispatcher.DispatchController | undefined;
  #failure: Error | undefined;
  #held: Promise<void> | undefined;
  #deadline: NodeJS.Timeout | undefined;
  readonly #onAbort = (): void => this.#fail(new TransportError('ABORT_ERR'));

  constructor(
    private readonly options: ExchangeOptions,
    private readonly resolve: (reply: HttpReply) => void,
    private readonly reject: (error: Error) => void,
  ) {
    this.#startDeadline();
    if (options.signal?.aborted) this.#onAbort();
    else options.signal?.addEventListener('abort', this.#onAbort);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    // A request that has failed while it waited for a connection must not be sent late.
    if (this.#failure) controller.abort(this.#failure);
  }

  onResponseStart(_controller: unknown, status: number, headers: HttpReply['headers']): void {
    this.#status = status;
    this.#headers = headers;
    this.#stream = status === 200 ? this.options.stream : undefined;
    this.#stream?.onOpen();
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    try {
      if (this.#stream) return this.#stream.onData(chunk);
    } catch (error) {
      return this.#fail(error as Error);
    }
    this.#chunks.push(chunk);
    const wait = this.options.backpressure?.(chunk.length);
    if (!wait) return;
    // undici throws an uncaught error if a connection ends as expected during a pause, so then only the result waits.
    if (endsConnection(this.#headers)) this.#held = wait.catch((error: Error) => this.#fail(error));
    else this.#pauseUntil(wait, controller);
  }

  onResponseEnd(): void {
    this.#cleanUp();
    const reply = { status: this.#status, headers: this.#headers, body: Buffer.concat(this.#chunks) };
    if (this.#held) void this.#held.then(() => this.resolve(reply));
    else this.resolve(reply);
  }

  onResponseError(_controller: unknown, error: Error): void {
    this.#controller = undefined;
    this.#fail(transportErrorOf(error));
  }

  #pauseUntil(wait: Promise<void>, controller: Dispatcher.DispatchController): void {
    clearTimeout(this.#deadline);
    controller.pause();
    wait.then(
      () => {
        if (this.#failure) return;
        this.#startDeadline();
        controller.resume();
      },
      (error: Error) => this.#fail(error),
    );
  }

  #startDeadline(): void {
    this.#deadline = setTimeout(() => this.#fail(new TransportError('ETIMEDOUT')), this.options.deadlineMs);
  }

  #fail(error: Error): void {
    if (this.#failure) return;
    this.#failure = error;
    this.#cleanUp();
    this.reject(error);
    this.#controller?.abort(error);
  }

  #cleanUp(): void {
    clearTimeout(this.#deadline);
    this.options.signal?.removeEventListener('abort', this.#onAbort);
  }
}
