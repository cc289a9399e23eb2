/** The syncer's own identity, in the order of Google's Application Default Credentials. */
import { readFile } from 'node:fs/promises';
import { Json, SyncFailure } from '@freshet/api';
import { accessTokenIn } from '../access-token.ts';
import { Unreachable } from '../backend-failure.ts';
import { caBundlesOf, Endpoint, tokenIn, UNCHARGED } from '../endpoint.ts';
import type { ProviderContext } from '../provider.ts';
import { ambientRefusal } from '../schema-fields.ts';
import type { Endpoints } from './endpoints.ts';
import { type GcpSettings, OTHER_LOGINS } from './schema.ts';
import { federate, impersonate, type Login, logInWithKey } from './tokens.ts';

const METADATA_SERVER = 'http://169.254.169.254';
const REMEDY = "give the syncer's pod a Google identity, or use another kind of auth";

export function ambientLogin(
  endpoints: Endpoints,
  settings: GcpSettings,
  context: ProviderContext,
): () => Promise<Login> {
  if (!context.mayUseOwnIdentity) throw new SyncFailure('Forbidden', ambientRefusal(OTHER_LOGINS));
  const { GOOGLE_APPLICATION_CREDENTIALS: path, GCE_METADATA_HOST: host } = process.env;
  if (path) return () => logInWithFile(endpoints, path);
  const url = host ? `http://${host}` : (settings.endpoint ?? METADATA_SERVER);
  // Through the egress proxy, the request would reach the metadata server of the proxy's machine.
  const bounds = host || !settings.endpoint ? { ...context, proxyFor: undefined } : context;
  const server = new Endpoint(url, bounds, caBundlesOf(settings, context));
  return () => askMetadataServer(server, settings);
}

async function askMetadataServer(server: Endpoint, { project }: GcpSettings): Promise<Login> {
  const get = (path: string): ReturnType<Endpoint['send']> =>
    server.send({ path: `/computeMetadata/v1/${path}`, headers: { 'metadata-flavor': 'Google' } }, UNCHARGED);
  const reply = await get('instance/service-accounts/default/token').catch((error: unknown) => {
    if (!(error instanceof Unreachable)) throw error;
    throw new Unreachable('BackendUnavailable', `the metadata server did not answer; ${REMEDY}`);
  });
  const login = accessTokenIn(reply, REMEDY);
  if (project) return login;
  const { status, body } = await get('project/project-id');
  return { ...login, project: status === 200 ? body.toString() : undefined };
}

/** A key, or a configuration for federation that names a token's file. The URLs in it are never dialled. */
async function logInWithFile(endpoints: Endpoints, path: string): Promise<Login> {
  const file = Json.parse(await contentOf(path));
  if (file?.get('type')?.text === 'service_account') return logInWithKey(endpoints, file);
  const audience = file?.get('audience')?.text;
  const source = file?.get('credential_source');
  const tokenPath = source?.get('file')?.text;
  if (!audience || !tokenPath || source?.get('format')?.get('type')?.text === 'json') {
    throw new SyncFailure(
      'InvalidData',
      "the syncer's GOOGLE_APPLICATION_CREDENTIALS is of a kind that Freshet does not take; give a service account's key, or an external account whose token is in a text file",
    );
  }
  const login = await federate(endpoints, tokenIn(await contentOf(tokenPath)), audience);
  const url = file?.get('service_account_impersonation_url')?.text ?? '';
  const [, email] = /\/serviceAccounts\/([^/]+):generateAccessToken$/.exec(url) ?? [];
  return email ? impersonate(endpoints, login, email) : login;
}

function contentOf(path: string): Promise<Buffer> {
  return readFile(path).catch(() => {
    throw new SyncFailure(
      'BackendUnavailable',
      "the syncer cannot read its GOOGLE_APPLICATION_CREDENTIALS, or the token's file that it names; check the pod's volumes",
    );
  });
}
