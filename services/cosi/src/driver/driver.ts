import { type FailureReason, SECOND, SyncFailure } from '@freshet/api';
import { Client, credentials, status } from '@grpc/grpc-js';
import type { Call } from './messages.ts';

/** Short enough for a grant in hand to finish during a shutdown. */
const DEADLINE_MS = 20 * SECOND;

/** A channel to the driver. Of an error only the code comes out, since its text may quote a key. */
export class Driver {
  /** How many calls are open. */
  pending = 0;
  readonly #client: Client;

  constructor(target: string) {
    this.#client = new Client(target, credentials.createInsecure(), {
      'grpc.enable_channelz': 0,
      // Keys must not pass through a proxy that the pod's environment names for other traffic.
      'grpc.enable_http_proxy': 0,
      'grpc.service_config_disable_resolution': 1,
      'grpc.max_reconnect_backoff_ms': 2 * SECOND,
    });
  }

  call<Reply>({ path, request, reply }: Call, message: object): Promise<Reply> {
    this.pending++;
    return new Promise<Reply>((resolve, reject) => {
      this.#client.makeUnaryRequest(
        path,
        (value: object) => Buffer.from(request.encode(request.fromObject(value)).finish()),
        (bytes) => reply.toObject(reply.decode(bytes)) as Reply,
        message,
        { deadline: Date.now() + DEADLINE_MS },
        (error, answer) => (error ? reject(failureOf(error.code)) : resolve(answer as Reply)),
      );
    }).finally(() => this.pending--);
  }
}

const REFUSALS: Partial<Record<status, [FailureReason, string]>> = {
  [status.PERMISSION_DENIED]: ['Denied', "check the driver's rights in the object store"],
  [status.UNAUTHENTICATED]: ['Denied', "check the driver's own credentials"],
  [status.NOT_FOUND]: ['SourceNotFound', 'check that the bucket and the account still exist'],
  [status.ALREADY_EXISTS]: ['InvalidData', 'it must answer a repeated grant with the current credentials'],
  [status.INVALID_ARGUMENT]: ['InvalidData', "check the BucketAccessClass, and see the driver's log"],
  [status.OUT_OF_RANGE]: ['InvalidData', 'check that it supports several buckets for one access'],
  [status.UNIMPLEMENTED]: ['InvalidData', 'check that it speaks the COSI version that the cluster serves'],
};

function failureOf(code: status): SyncFailure {
  const [reason, remedy] = REFUSALS[code] ?? [
    'BackendUnavailable',
    "check that it listens on COSI_ENDPOINT, and see the driver's log",
  ];
  return new SyncFailure(reason, `The call to the driver ended with ${status[code] ?? code}; ${remedy}`);
}
