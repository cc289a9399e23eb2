import { ANNOTATIONS, type SecretSync } from '@freshet/api';
import { expect, test } from 'vitest';
import { answerIn } from './by-annotation.ts';

function sync(token: string | undefined, echo: string | undefined, uid = 'first'): SecretSync {
  const annotations = token ? { [ANNOTATIONS.requeue]: token } : {};
  return {
    metadata: { namespace: 'shop', name: 'db', uid, annotations },
    spec: { sources: [] },
    status: { lastHandledRequeue: echo },
  } as unknown as SecretSync;
}

test.for([
  ['nothing has happened', sync('ours', 'old'), undefined],
  ['an earlier token is answered', sync('ours', 'earlier'), undefined],
  ['ours is answered', sync('ours', 'ours'), 'unchanged'],
  ['ours is answered, and a later one waits', sync('later', 'ours'), 'unchanged'],
  ['a later token is answered in its place', sync('later', 'later'), 'unchanged'],
  ['ours is reverted before it is read', sync('old', 'old'), undefined],
  ['the object is deleted', undefined, 'skipped'],
  ['the object is made anew', sync(undefined, undefined, 'second'), 'skipped'],
] as const)('a wait for an annotation when %s', ([, now, result]) => {
  expect(answerIn(now, sync('ours', 'old'), undefined)?.result).toBe(result);
});
