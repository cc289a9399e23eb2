import type { Budget } from '../budget.ts';
import { Problem, quoteSource } from '../errors.ts';
import type { Bytes, Dictionary, Value } from './value.ts';

export function lookUp(map: Dictionary, key: Bytes, budget: Budget): Value | undefined {
  budget.spendOnScan(16 + key.length);
  return map.get(key);
}

/** `written` is the key if the template spells it out. A computed one may be data. */
export function missingKey(written: string | undefined): Problem {
  const cause = written === undefined ? 'the computed key does not exist' : `no key ${quoteSource(written)}`;
  return new Problem(
    `${cause}; add it to the source, or make it optional with index . "key" | default "x"`,
    written,
  );
}
