#!/usr/bin/env node
import { printable } from '@freshet/api/wire';
import { SettingError } from '@freshet/runtime/settings';
import { createProgram } from './program.ts';
import { UsageError } from './usage-error.ts';

declare const FRESHET_VERSION: string;

// The reader of a pipe has seen enough, as with `freshet events | head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await createProgram(FRESHET_VERSION).parseAsync();
} catch (error) {
  process.stderr.write(`freshet: ${(error as Error).message.split('\n').map(printable).join('\n')}\n`);
  process.exit(error instanceof SettingError || error instanceof UsageError ? 2 : 1);
}
