import { decodeBase64, quote, quoteAll, secretKey, type Source, SyncFailure } from '@freshet/api';
import { bytesOf, findProperty, type Properties, propertiesOf, type Value } from '@freshet/backends';

/** A Secret's keys and their bytes. */
export type Data = ReadonlyMap<string, Buffer>;

function invalid(message: string): SyncFailure {
  return new SyncFailure('InvalidData', message);
}

/** What one source contributes to the Secret. */
export function extract(source: Source, value: Value): Data {
  const properties = choose(source, value);
  checkNames(properties.map(([name]) => name));
  return new Map(properties.map(([key, property]) => [key, decode(source, key, bytesOf(property))]));
}

function choose({ as, select }: Source, value: Value): Properties {
  if (as !== undefined) return [[as, value]];
  if (select) {
    return Object.entries(select).map(([key, path]) => {
      const property = findProperty(value, path);
      if (!property) throw invalid(`it has no property ${quote(path)}; correct select, or add the property`);
      return [key, property];
    });
  }
  const properties = propertiesOf(value);
  if (!properties) throw invalid('its value is not a JSON object; name a key for it with "as"');
  return properties;
}

function checkNames(names: readonly string[]): void {
  const remedy = 'choose the keys and their names with select';
  const unusable = names.filter((name) => !secretKey.safeParse(name).success);
  if (unusable.length > 0) {
    throw invalid(
      `${quoteAll(unusable)} cannot be a key of a Secret, which takes letters, digits, '-', '_' and '.'; ${remedy}`,
    );
  }
  const seen = new Set<string>();
  const repeated = names.filter((name) => seen.size === seen.add(name).size);
  if (repeated.length > 0) throw invalid(`more than one property is named ${quoteAll(repeated)}; ${remedy}`);
}

function decode(source: Source, key: string, bytes: Buffer): Buffer {
  const decoded = source.decode ? decodeBase64(bytes.toString('latin1')) : bytes;
  if (!decoded)
    throw invalid(`the value for ${quote(key)} is not base64; remove decode, or select only what is`);
  return decoded;
}
