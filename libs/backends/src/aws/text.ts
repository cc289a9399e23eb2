import { Json } from '@freshet/api';
import type { Value } from '../value.ts';

/** A JSON object has properties. Any other text stays as it is, also where it would pass for JSON. */
export function valueOfText(text: string): Value {
  const json = Json.parse(text);
  return json?.type === 'object' ? json : (Json.parse(JSON.stringify(text)) ?? Buffer.from(text));
}
