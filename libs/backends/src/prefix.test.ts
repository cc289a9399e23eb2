import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Allowance } from './allowance.ts';
import { oneByOne, readPrefix } from './prefix.ts';

const readAll = (tree, more) =>
  readPrefix(tree, { prefix: 'p', check() {}, allowance: new Allowance(), ...more });

function treeOf(count, read = vi.fn(async (key) => ({ value: Buffer.from(key) }))) {
  async function* list() {
    for (let index = 0; index < count; index++) yield [{ key: `k${index}`, name: `n${index}` }];
  }
  return { tree: { list, ...oneByOne(read) }, read };
}

test('reads 500 keys, four at a time', async () => {
  let [running, most] = [0, 0];
  const { tree } = treeOf(500, async () => {
    most = Math.max(most, ++running);
    await setImmediate();
    running--;
    return { value: Buffer.alloc(0) };
  });
  expect((await readAll(tree)).value).toHaveLength(500);
  expect(most).toBe(4);
});

test('reads nothing of 501 keys', async () => {
  const { tree, read } = treeOf(501);
  await expect(readAll(tree)).rejects.toMatchObject({ reason: 'TooLarge' });
  expect(read).not.toHaveBeenCalled();
});

test('reads nothing if the last key is refused', async () => {
  const { tree, read } = treeOf(3);
  const check = (key) => {
    if (key === 'k2') throw new Error('refused');
  };
  await expect(readAll(tree, { check })).rejects.toThrow('refused');
  expect(read).not.toHaveBeenCalled();
});

test('gives up on a listing without end', async () => {
  async function* list() {
    for (;;) yield [];
  }
  await expect(readAll({ ...treeOf(0).tree, list })).rejects.toThrow(/1000 pages/);
});

test('checks every name, and counts and reads only those that match', async () => {
  const { tree, read } = treeOf(600);
  const check = vi.fn();
  const { value } = await readAll(tree, { check, matches: (name) => name === 'n550' });
  expect(value).toEqual([['n550', Buffer.from('k550')]]);
  expect(check).toHaveBeenCalledTimes(600);
  expect(read.mock.calls.map(([key]) => key)).toEqual(['k550']);
  await expect(readAll(tree, { check, matches: () => false })).rejects.toMatchObject({
    reason: 'SourceNotFound',
  });
});
