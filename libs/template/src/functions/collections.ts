import { Problem } from '../errors.ts';
import { printValue } from '../formats/print.ts';
import { checkedKey } from '../limits.ts';
import { lookUp, missingKey } from '../values/lookup.ts';
import { type Dictionary, STEPS_PER_COLLECTION, type Value } from '../values/value.ts';
import { atLeast, type Call, exactly, type FunctionTable } from './call.ts';

export const COLLECTIONS: FunctionTable = {
  list: atLeast(0, (call) => [...call.values]),
  dict: atLeast(0, dict),
  len: exactly(1, length),
  index: { ...atLeast(1, index), onlySelects: true },
};

function dict({ values, budget }: Call): Value {
  budget.spend(STEPS_PER_COLLECTION);
  const map: Dictionary = new Map();
  for (let position = 0; position < values.length; position += 2) {
    const [key = null, value = ''] = values.slice(position, position + 2);
    const name = checkedKey(printValue(key, budget));
    budget.spendOnScan(name.length);
    map.set(name, value);
  }
  return map;
}

function length(call: Call): Value {
  const value = call.value(0);
  if (value instanceof Map) return BigInt(value.size);
  if (typeof value === 'string' || Array.isArray(value)) return BigInt(value.length);
  throw call.wrongType(0, 'a string, a list or a map', 'give it one of those');
}

function index(call: Call): Value {
  let value = call.value(0);
  for (let position = 1; position < call.values.length; position++) {
    const item =
      value instanceof Map ? lookUp(value, call.text(position), call.budget) : itemOf(value, call, position);
    if (item === undefined) {
      if (call.isOptional) return null;
      throw missingKey(call.literal(position));
    }
    value = item;
  }
  return value;
}

function itemOf(sequence: Value, call: Call, position: number): Value {
  if (typeof sequence !== 'string' && !Array.isArray(sequence)) {
    throw new Problem('index looks into something that is no map, list or string; give it fewer keys');
  }
  const at = call.integer(position);
  if (at < 0 || at >= sequence.length) throw new Problem('the index is out of range; check it against len');
  return typeof sequence === 'string' ? BigInt(sequence.charCodeAt(at)) : (sequence[at] ?? null);
}
