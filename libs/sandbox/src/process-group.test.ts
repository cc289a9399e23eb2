import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ProcessGroup } from './process-group.ts';

test('closing a group ends its programs and removes its folder', async () => {
  const group = new ProcessGroup();
  const program = await group.start({ name: 'idle', file: 'sleep', args: ['600'] });
  expect(program.running).toBe(true);
  await group.close();
  expect([program.running, existsSync(group.dir)]).toEqual([false, false]);
});

test('a program that exits before it is up is reported with its last words', async ({ onTestFinished }) => {
  const group = new ProcessGroup();
  onTestFinished(() => group.close());
  const launch = { name: 'doomed', file: 'sh', args: ['-c', 'echo port taken; exit 1'], isUp: () => false };
  await expect(group.start(launch)).rejects.toThrow(/doomed .* has exited.*\nport taken/);
});
