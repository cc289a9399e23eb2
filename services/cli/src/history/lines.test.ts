import { expect, test } from 'vitest';
import { historyLines } from './lines.ts';

const event = (what, name, more = {}) => ({
  type: `dev.freshet.${what}`,
  time: '2027-01-05T03:00:00Z',
  data: { kind: 'SecretSync', namespace: 'shop', name, trigger: 'schedule', ...more },
});
const poll = event('unchanged', 'a');
const retry = (message) => event('failed', 'a', { trigger: 'retry', message });

test.for([
  ['polls fold, also among those of others', [poll, event('unchanged', 'b'), poll, poll], [2, 0]],
  ['a change ends a run', [poll, event('changed', 'a'), event('changed', 'a'), poll], [0, 0, 0, 0]],
  ['another failure ends a run', [retry('x'), retry('x'), retry('y')], [1, 0]],
  [
    'the answer to a request stands alone',
    [poll, event('unchanged', 'a', { requests: [{ requestId: 'r' }] })],
    [0, 0],
  ],
])('%s', ([, events, folded]) => {
  expect(historyLines(events).map((line) => Number(/and (\d+) more/.exec(line)?.[1] ?? 0))).toEqual(folded);
});
