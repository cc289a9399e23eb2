/** How kept values are laid out in a Secret. An index has their facts, and each value has a key of its own. */
import { Json, type Secret } from '@freshet/api';
import type { Value } from '@freshet/backends';
import * as z from 'zod';
import { generatedFacts, idOfGenerated, issuedFacts, type KeptValues, replacedLease } from './values.ts';

const INDEX_KEY = 'index.json';
const [ISSUED, GENERATED, PREVIOUS] = ['issued.', 'generated.', 'previous.'];

/** The kind of a value, or the names and kinds of its properties. Each part is under the value's key and its position. */
type Shape = 'json' | 'bytes' | [string, Shape][];
const shape: z.ZodType<Shape> = z.union([
  z.enum(['json', 'bytes']),
  z.array(z.tuple([z.string(), z.lazy(() => shape)])),
]);

const parts = {
  issued: z.record(z.string(), issuedFacts.extend({ shape })),
  generated: z.array(generatedFacts),
  replaced: z.array(replacedLease),
};
const index = z.object(parts);
/** The tenant can edit it. A part that cannot be read counts as empty, and does not take the others along. */
const editedIndex = z.object({
  issued: parts.issued.catch({}),
  generated: parts.generated.catch([]),
  replaced: parts.replaced.catch([]),
});

export function valuesIn(data: Secret['data'] = {}): KeptValues {
  const bytesAt = (key: string): Buffer | undefined =>
    key in data ? Buffer.from(data[key] ?? '', 'base64') : undefined;
  const valueAt = (key: string, kind: Shape): Value | undefined => {
    if (kind === 'bytes') return bytesAt(key);
    if (kind === 'json') return Json.parse(bytesAt(key) ?? '');
    const properties = kind.flatMap(([name, member], position) => {
      const value = valueAt(`${key}.${position}`, member);
      return value ? [[name, value] as const] : [];
    });
    return properties.length === kind.length ? properties : undefined;
  };

  const json = Json.parse(bytesAt(INDEX_KEY) ?? '');
  const { issued, generated, replaced } = editedIndex.parse(
    json?.type === 'object' ? JSON.parse(json.compact) : {},
  );
  const values: KeptValues = { issued: new Map(), generated: new Map(), replaced };
  for (const [id, { shape: kind, ...facts }] of Object.entries(issued)) {
    const value = valueAt(ISSUED + id, kind);
    if (value) values.issued.set(id, { ...facts, value });
  }
  for (const facts of generated) {
    const [value, previous] = [bytesAt(GENERATED + facts.as), bytesAt(PREVIOUS + facts.as)];
    if (value) values.generated.set(idOfGenerated(facts.as), { ...facts, value, previous });
  }
  return values;
}

export function dataOf({ issued, generated, replaced }: KeptValues): Record<string, string> {
  const data: Record<string, string> = {};
  if (issued.size + generated.size + replaced.length === 0) return data;
  const put = (key: string, value: Value): Shape => {
    if (!Buffer.isBuffer(value) && !(value instanceof Json))
      return value.map(([name, member], position) => [name, put(`${key}.${position}`, member)]);
    data[key] = (value instanceof Json ? Buffer.from(value.compact) : value).toString('base64');
    return value instanceof Json ? 'json' : 'bytes';
  };

  for (const { as, value, previous } of generated.values()) {
    put(GENERATED + as, value);
    if (previous) put(PREVIOUS + as, previous);
  }
  const shaped = [...issued].map(
    ([id, facts]) => [id, { ...facts, shape: put(ISSUED + id, facts.value) }] as const,
  );
  const facts = index.parse({
    issued: Object.fromEntries(shaped),
    generated: [...generated.values()],
    replaced,
  });
  put(INDEX_KEY, Buffer.from(JSON.stringify(facts)));
  return data;
}

/** A Secret holds 1 MiB. This leaves room for renewals and for some replaced leases. */
export function fitsInSecret(values: KeptValues): boolean {
  return (
    Object.values(dataOf(values)).reduce((sum, text) => sum + Buffer.byteLength(text, 'base64'), 0) <
    1_000_000
  );
}
