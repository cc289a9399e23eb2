import { type Json, SyncFailure } from '@freshet/api';
import type { Backpressure, HttpReply } from '@freshet/runtime';
import { authorized } from '../access-token.ts';
import { BackendFailure } from '../backend-failure.ts';
import { caBundlesOf, Endpoint } from '../endpoint.ts';
import { pagesOf } from '../pages.ts';
import type { Entry, Provider, ProviderContext, Reading, ReadRequest } from '../provider.ts';
import { renewing } from '../renewing.ts';
import { bodyOf, objectIn } from '../reply.ts';
import { type Value, valueOfBytes } from '../value.ts';
import { logIn } from './login.ts';
import { DOPPLER_API, type DopplerSettings } from './schema.ts';

type Download = (
  query: {
    secrets?: string;
    format?: string;
    name_transformer?: string;
  },
  backpressure: Backpressure,
) => Promise<HttpReply>;

/** A download gives names and values at once. */
interface Downloaded extends Entry {
  value: Value;
}

const REMEDIES = {
  notFound: "check the backend's endpoint",
  denied: "check the backend's token, which may have expired or been revoked",
};

export function openDoppler(settings: DopplerSettings, context: ProviderContext): Provider {
  const download = downloaderFor(settings, context);
  return {
    possibleSpellings: (key) => [key],
    spellingFor: () => Promise.resolve((key) => key),
    read: (request) => read(download, request),
    tree: {
      list: (prefix, backpressure) =>
        pagesOf(async () => {
          const all = await downloadAll(download, settings, backpressure);
          return { entries: all.filter(({ name }) => prefix === '/' || name.startsWith(prefix)) };
        }),
      batchSize: 100,
      read: (_keys, entries: Downloaded[]) => Promise.resolve(entries.map(({ value }) => value)),
    },
  };
}

function downloaderFor(settings: DopplerSettings, context: ProviderContext): Download {
  const { project, config } = settings;
  const endpoint = new Endpoint(settings.endpoint ?? DOPPLER_API, context, caBundlesOf(settings, context));
  const send = authorized(
    endpoint,
    renewing(() => logIn(endpoint, settings, context)),
  );
  return async ({ format = 'json', ...query }, backpressure) => {
    const reply = await send(
      {
        path: '/v3/configs/config/secrets/download',
        query: { project, config, format, ...query },
        headers: format === 'json' ? {} : { accept: 'text/plain' },
      },
      backpressure,
    );
    // Doppler leaves an absent name out of its reply, so these are never about one secret.
    if (![400, 403, 404].includes(reply.status)) return reply;
    throw new BackendFailure(
      'Denied',
      `Doppler does not give this config (HTTP ${reply.status}); check project and config, which only a service token can do without, and that the login may read them`,
    );
  };
}

async function read(download: Download, { key, version, backpressure }: ReadRequest): Promise<Reading> {
  if (version !== undefined)
    throw new SyncFailure('InvalidData', 'Doppler serves only the latest value of a secret; remove version');
  if (key.includes(','))
    throw new SyncFailure('InvalidData', 'a key is one name, with no comma; use keyPrefix to read several');
  const secret = secretsIn(await download({ secrets: key }, backpressure)).find(
    ([name]) => name === key,
  )?.[1];
  if (secret) return { value: valueOfBytes(Buffer.from(secret.text)) };
  throw new SyncFailure(
    'SourceNotFound',
    'not found; check the name, which is in upper case, or mark the source optional',
  );
}

async function downloadAll(
  download: Download,
  settings: DopplerSettings,
  backpressure: Backpressure,
): Promise<Downloaded[]> {
  const { format, nameTransformer } = settings;
  const reply = await download({ format, name_transformer: nameTransformer }, backpressure);
  // The file holds every secret, so its key is one that only the allow pattern * covers.
  if (format) return [{ key: '*', name: 'DOPPLER_SECRETS_FILE', value: bodyOf(reply, REMEDIES) }];
  return secretsIn(reply).map(([name, value]) => ({ key: name, name, value }));
}

function secretsIn(reply: HttpReply): readonly [string, Json][] {
  const { members } = objectIn(reply, REMEDIES);
  if (members.every(([, value]) => value.type === 'string')) return members;
  throw new SyncFailure(
    'InvalidData',
    "the reply is not what Doppler would send; check the backend's endpoint",
  );
}
