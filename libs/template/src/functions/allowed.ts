import type { TemplateFunction } from './call.ts';
import { COLLECTIONS } from './collections.ts';
import { ENCODINGS } from './encodings.ts';
import { LOGIC } from './logic.ts';
import { PRINTING } from './printing.ts';
import { STRINGS } from './strings.ts';

/** All are pure, so the same data always renders the same Secret. */
export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map(
  Object.entries({ ...COLLECTIONS, ...ENCODINGS, ...LOGIC, ...PRINTING, ...STRINGS }),
);

const IMPURE =
  /^(?:now|ago|env|expandenv|getHostByName|lookup|uuidv4|shuffle|bcrypt|htpasswd|encryptAES|(?:rand|gen)[A-Z]\w*)$/;

/** Only chooses the message for a name that is not allowed. */
export function isImpure(name: string): boolean {
  return IMPURE.test(name);
}
