import { Json } from '@freshet/api';
import { expect, test } from 'vitest';
import { bytesOf } from '../value.ts';
import { readingOf } from './reply.ts';

const read = (text) => readingOf(Json.parse(text));

test("takes a reply as Go's and Python's libraries write it", () => {
  const { value, ...rest } = read(
    '{"data": null, "binaryData": {"a": "_w\\n"}, "expiresAt": "0001-01-01T00:00:00Z", "refreshAt": "2027-01-05 03:00:00+00:00", "ids": [9007199254740993, "", null], "extra": 1}',
  );
  expect(bytesOf(value).toString()).toBe('{"a":"/w=="}');
  expect(rest).toEqual({ refreshAt: Date.UTC(2027, 0, 5, 3), ids: ['9007199254740993'] });
});

test.for([
  ['{"user": "app"}', /neither "data" nor "binaryData"/],
  ['{"binaryData": {"a": "not base64!"}}', /binaryData "a" is not base64/],
  ['{"data": {}, "refreshAt": "2027-01-05T03:00:00"}', /"refreshAt" must be an RFC 3339 time with an offset/],
  ['{"data": {}, "ids": [{}]}', /"ids" must be a list/],
])('refuses %s', ([text, problem]) => {
  expect(() => read(text)).toThrow(problem);
});
