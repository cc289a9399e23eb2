import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Decodes by the WHATWG rule: UTF-8, or UTF-16 behind a byte order mark. Undefined if the bytes are malformed. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const text = legacyHookDecode(bytes);
  // The rule puts U+FFFD in place of malformed bytes, which would change a secret unnoticed. Only in valid UTF-8 is
  // that character known to be the writer's own.
  return text.includes('\uFFFD') && !isUtf8(bytes) ? undefined : text;
}
