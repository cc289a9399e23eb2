/** The request is wrong, and was not sent. The message names the cause. */
export class InvalidRequestError extends Error {
  override readonly name = 'InvalidRequestError';
}

/** NATS did not acknowledge the request in time. Send it again with the same idempotencyKey. */
export class NotStoredError extends Error {
  override readonly name = 'NotStoredError';
}
