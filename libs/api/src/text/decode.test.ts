import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from './decode.ts';

const TEXT = 'pässwörd 🔑';
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.for([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16', utf16(TEXT)],
  ['big-endian UTF-16', utf16(TEXT).swap16()],
])('reads %s', ([, bytes]) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

test('keeps a replacement character that was written in UTF-8', () => {
  expect(decodeText(Buffer.from('a\uFFFDb'))).toBe('a\uFFFDb');
});

test.for([
  ['Latin-1', Buffer.from('pässword', 'latin1')],
  ['UTF-8 that is cut short', Buffer.from(TEXT).subarray(0, -1)],
  ['UTF-16 that is cut short', utf16('password').subarray(0, -1)],
  ['UTF-16 with half a surrogate pair', utf16('a\uD83Db')],
])('refuses %s', ([, bytes]) => {
  expect(decodeText(bytes)).toBeUndefined();
});

test('whatever is accepted encodes back to the same bytes', () => {
  const byte = fc.constantFrom(0x00, 0x61, 0xa9, 0xbd, 0xbf, 0xc3, 0xd8, 0xdc, 0xed, 0xef, 0xfd, 0xfe, 0xff);
  const mark = fc.constantFrom([], [0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff]);
  fc.assert(
    fc.property(mark, fc.array(byte, { maxLength: 6 }), (start, rest) => {
      const bytes = Buffer.from([...start, ...rest]);
      const text = decodeText(bytes);
      fc.pre(text !== undefined);
      const encodings = [Buffer.from(text), Buffer.from(`\uFEFF${text}`), utf16(text), utf16(text).swap16()];
      expect(encodings).toContainEqual(bytes);
    }),
    { seed: 1, numRuns: 500 },
  );
});
