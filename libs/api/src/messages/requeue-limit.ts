/** How far ahead a request's time may be. It is apart from the schema, which the client must not load. */
export const MAX_REQUEUE_DAYS = 400;
export const MAX_TIMER_ID_LENGTH = 256;
