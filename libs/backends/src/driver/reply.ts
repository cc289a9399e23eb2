import { decodeBase64, type Json, parseTime, quote, SyncFailure } from '@freshet/api';
import type { Reading } from '../provider.ts';
import type { Value } from '../value.ts';

const MAX_IDS = 64;
const MAX_ID_LENGTH = 2048;
const MAX_VERSION_LENGTH = 256;

function invalid(problem: string): SyncFailure {
  return new SyncFailure('InvalidData', `${problem}; correct the driver`);
}

/** Fields that Freshet does not know are ignored, and null counts as absent. */
export function readingOf(reply: Json): Reading {
  return {
    value: valueOf(reply.get('data'), reply.get('binaryData')),
    version: versionOf(reply.get('version')),
    expiresAt: timeOf(reply, 'expiresAt'),
    refreshAt: timeOf(reply, 'refreshAt'),
    ids: idsOf(reply.get('ids')),
    issued: reply.get('issued')?.text === 'true' || undefined,
  };
}

function valueOf(data: Json | undefined, binaryData: Json | undefined): Value {
  if (!binaryData) {
    if (!data) throw invalid('the reply has neither "data" nor "binaryData"');
    return data;
  }
  if (binaryData.type !== 'object' || (data && data.type !== 'object')) {
    throw invalid('with "binaryData", both it and "data" must be JSON objects');
  }
  const binaries = binaryData.members.map(([name, member]) => {
    const bytes = member.type === 'string' ? decodeBase64(member.text) : undefined;
    if (!bytes) throw invalid(`binaryData ${quote(name)} is not base64`);
    return [name, bytes] as const;
  });
  return [...(data?.members ?? []), ...binaries];
}

// Drivers were free to use this name before Freshet read it, so one that does not fit is no error.
function versionOf(version: Json | undefined): string | undefined {
  const isScalar = version?.type === 'string' || version?.type === 'number';
  return (isScalar && version.text.length <= MAX_VERSION_LENGTH && version.text) || undefined;
}

function timeOf(reply: Json, field: string): number | undefined {
  const text = reply.get(field)?.text;
  if (!text) return undefined;
  const time = parseTime(text);
  // The parser's own words would quote the reply.
  if (!time.ok)
    throw invalid(`"${field}" must be an RFC 3339 time with an offset, like 2027-01-05T03:00:00Z`);
  // Go writes a time that was never set as the year 1.
  return time.value > 0 ? time.value : undefined;
}

function idsOf(ids: Json | undefined): string[] | undefined {
  if (!ids) return undefined;
  const given = (ids.type === 'array' ? ids.elements : [ids]).filter(
    (id) => id.type !== 'null' && id.text !== '',
  );
  const isId = ({ type, text }: Json): boolean =>
    (type === 'string' || type === 'number') && text.length <= MAX_ID_LENGTH;
  if (given.length > MAX_IDS || !given.every(isId)) {
    throw invalid(
      `"ids" must be a list of at most ${MAX_IDS} strings of at most ${MAX_ID_LENGTH} characters`,
    );
  }
  return given.map(({ text }) => text);
}
