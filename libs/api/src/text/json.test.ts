import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Json } from './json.ts';

const rebuild = (json) => {
  if (json.type === 'object')
    return Object.fromEntries(json.members.map(([name, value]) => [name, rebuild(value)]));
  return json.type === 'array' ? json.elements.map(rebuild) : JSON.parse(json.compact);
};

test('agrees with JSON.parse on structure, however the text is indented', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary-ascii' }), fc.nat(4), (value, indent) => {
      const json = Json.parse(JSON.stringify(value, null, indent));
      expect(JSON.stringify(rebuild(json))).toBe(JSON.stringify(value));
      expect(json.compact).toBe(JSON.stringify(value));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.for([
  ['12345678901234567890', '12345678901234567890'],
  ['{ "b": 1.10, "1": 1e3 }', '{"b":1.10,"1":1e3}'],
  [String.raw`{"url": "a\u0026b c"}`, '{"url":"a&b c"}'],
  [String.raw`"bare\n"`, 'bare\n'],
])('the text of %s is kept digit for digit', ([source, text]) => {
  expect(Json.parse(source).text).toBe(text);
});

test('reads what Windows writes, and refuses what is not text', () => {
  for (const encoding of ['utf8', 'utf16le']) {
    expect(Json.parse(Buffer.from('\uFEFF{"a": "é"}\r\n', encoding)).get('a').text).toBe('é');
  }
  expect(Json.parse(Buffer.from('{"a": "é"}', 'latin1'))).toBeUndefined();
});

test('copes with megabytes of escapes and with deep nesting', () => {
  const text = '\n'.repeat(4_000_000);
  expect(Json.parse(JSON.stringify({ text })).get('text').text).toHaveLength(text.length);
  expect(Json.parse('['.repeat(50_000) + ']'.repeat(50_000)).elements).toHaveLength(1);
});
