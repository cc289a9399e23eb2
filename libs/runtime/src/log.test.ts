import { expect, test } from 'vitest';
import { describeError } from './log.ts';

test.for([
  ['a parser', () => JSON.parse('{"a":\n hunter2}')],
  ['an argument check', () => Buffer.alloc('hunter2')],
])('the error of %s is logged without the input that it quotes', async ([, fail]) => {
  const error = await Promise.resolve()
    .then(fail)
    .catch((thrown) => thrown);
  expect(error.message).toContain('hunter2');
  expect(JSON.stringify(describeError(error))).not.toContain('hunter2');
  expect(describeError(error).frames.join()).toContain('log.test.ts');
});

test("an error's properties are never logged", () => {
  const error = Object.assign(new Error('refused'), { request: { token: 'hunter2' } });
  expect(describeError(error)).toEqual({ type: 'Error', message: 'refused' });
});
