import { expect, test } from 'vitest';
import { createProgram } from '../program.ts';
import { positionIn } from './position.ts';

const program = createProgram('freshet', '0');

test.for([
  ['', 'freshet', 'command', ''],
  ['help re', 'freshet', 'command', 're'],
  ['nonsense ', 'freshet', undefined, ''],
  ['--context status ', 'freshet', 'command', ''],
  ['--context=a status --', 'status', 'flag', '--'],
  ['status --json ', 'status', 'name', ''],
  ['status -n s', 'status', 'namespace', 's'],
  ['status --namespace=s', 'status', 'namespace', 's'],
  ['status -l a=b ', 'status', 'name', ''],
  ['status db ', 'status', undefined, ''],
  ['render a.yaml b', 'render', 'file', 'b'],
])('after "%s"', ([line, ...expected]) => {
  const { command, expects, typed } = positionIn(program, line.split(' '));
  expect([command.name(), expects?.name?.() ?? expects, typed]).toEqual(expected);
});
