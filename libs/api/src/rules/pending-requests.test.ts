import { expect, test } from 'vitest';
import type { PendingRequest } from '../resources/pending-requests.ts';
import { attributionOf, explain, MAX_LISTED_REQUESTS, uniteRequests } from './pending-requests.ts';

const numbered = (count: number, more: Partial<PendingRequest> = {}): PendingRequest[] =>
  Array.from({ length: count }, (_, index) => ({ requestId: `r-${index}`, ...more }));

const oneByOne = (requests: PendingRequest[]): PendingRequest[] =>
  requests.reduce<PendingRequest[]>((united, request) => uniteRequests(united, [request]), []);

test('a request that comes twice is listed once, and another with its requestId is listed too', () => {
  const [first, second] = [{ requestId: 'a' }, { requestId: 'a', reason: 'again' }];
  expect(uniteRequests([first], [first, second])).toEqual([first, second]);
});

test('a flood pushes out the oldest requests, but none that gives a reason', () => {
  const explained = { requestId: 'first', reason: 'leaked' };
  const flood = numbered(200);
  expect(oneByOne([explained, ...flood])).toEqual([explained, ...flood.slice(1 - MAX_LISTED_REQUESTS)]);
});

test('the list is bounded in bytes, whatever the texts hold', () => {
  const united = oneByOne(numbered(60, { reason: '\0'.repeat(16_000) }).map(attributionOf));
  expect(JSON.stringify(united).length).toBeLessThanOrEqual(16 * 1024);
  expect(united.at(-1)?.requestId).toBe('r-59');
});

test('a long reason is cut between characters', () => {
  expect(attributionOf({ requestId: 'a', reason: '😀'.repeat(300) }).reason).toBe(`${'😀'.repeat(255)}…`);
});

test.for<[PendingRequest[], string | undefined]>([
  [numbered(2), undefined],
  [numbered(2, { reason: 'leaked', requester: 'on-call' }), 'Requested by "on-call": "leaked"'],
  [numbered(1, { requester: 'ci' }), 'Requested by "ci"'],
  [numbered(1, { reason: 'a\n\u202E"b' }), String.raw`Requested: "a\n\u{202e}\"b"`],
  [
    [...'abcdefg'].map((reason) => ({ requestId: reason, reason })),
    'Requested: "c". Requested: "d". Requested: "e". Requested: "f". Requested: "g". And 2 earlier',
  ],
])('explains requests: %#', ([requests, text]) => {
  expect(explain(requests)).toBe(text);
});
