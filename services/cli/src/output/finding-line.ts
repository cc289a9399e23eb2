import { printable } from '@freshet/api';
import type { Finding } from '@freshet/import';

/** What was found in a file, for a person to read. */
export function findingLine({ level, file, line, object, field, problem, remedy }: Finding): string {
  const parts = [level, line ? `${file}:${line}` : file, object, field, problem];
  return printable(parts.filter(Boolean).join(': ') + (remedy ? `; ${remedy}` : ''));
}
