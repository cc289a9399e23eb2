import type { StreamInfo } from 'nats';

/** Above what the broker adds to a message's body: its subject, its headers and its own record. */
export const OVERHEAD_BYTES = 192;
/** Below the size of any stored request. */
const SMALLEST_MESSAGE_BYTES = 64;

export interface Capacity {
  bytes: number;
  messages: number;
}

/**
 * What a stream can take without losing a message that is still needed. Those up to `handledUpTo` are not, and
 * the broker may push them out.
 */
export function freeCapacity(
  { config, state }: Pick<StreamInfo, 'config' | 'state'>,
  handledUpTo = 0,
): Capacity {
  const handled = Math.max(0, state.messages - Math.max(0, state.last_seq - handledUpTo));
  // The sizes of single messages are not known, unless all are handled.
  const handledBytes = handled === state.messages ? state.bytes : handled * SMALLEST_MESSAGE_BYTES;
  return {
    bytes: config.max_bytes > 0 ? config.max_bytes - state.bytes + handledBytes : Infinity,
    messages: config.max_msgs > 0 ? config.max_msgs - state.messages + handled : Infinity,
  };
}

export function fits(free: Capacity, needed: Capacity): boolean {
  return free.bytes >= needed.bytes && free.messages >= needed.messages;
}
