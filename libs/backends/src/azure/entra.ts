/** The client credentials grant of Microsoft Entra ID. */
import { Json, SyncFailure } from '@freshet/api';
import type { HttpReply } from '@freshet/runtime';
import { type AccessToken, accessTokenIn } from '../access-token.ts';
import { caBundlesOf, Endpoint, UNCHARGED } from '../endpoint.ts';
import type { ProviderContext } from '../provider.ts';
import { type AzureSettings, ENTRA_ID } from './schema.ts';

export interface Client {
  tenantId: string;
  clientId: string;
}

/** A managed identity's does not say which tenant it is of. */
export type EntraToken = AccessToken & { tenantId?: string };

/** The fields of the form that prove who the client is. */
export type Proof = (client: Client, tokenUrl: string) => Promise<Record<string, string>>;

const NO_FEDERATED_CREDENTIAL =
  "no federated credential matches the service account's token; add one with the cluster's issuer, the account's subject and its audience";

/** By the number in an error's AADSTS code. */
const REMEDIES: Record<string, string> = {
  70021: NO_FEDERATED_CREDENTIAL,
  70025: NO_FEDERATED_CREDENTIAL,
  90002: 'the tenant does not exist in this cloud; check tenantId and authority',
  700016: 'the tenant has no such application; check clientId and tenantId',
  700024: "the proof is outside its time of validity; check the syncer's clock",
  700027: 'the certificate is not registered for the application, or has expired; upload a current one',
  700211: NO_FEDERATED_CREDENTIAL,
  700212: NO_FEDERATED_CREDENTIAL,
  700213: NO_FEDERATED_CREDENTIAL,
  7000215: "the client secret is wrong; store the secret's value, and not its ID",
  7000222: 'the client secret has expired; make a new one, and store it in the Secret',
};

export function assertionFields(jwt: string): Record<string, string> {
  return {
    client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
    client_assertion: jwt,
  };
}

export class Authority {
  readonly #endpoint: Endpoint;

  constructor(
    private readonly url: string,
    settings: AzureSettings,
    context: ProviderContext,
  ) {
    this.#endpoint = new Endpoint(url, context, caBundlesOf(settings, context));
  }

  async logIn(client: Client, proof: Proof, resource: string): Promise<EntraToken> {
    checkIds(client);
    const path = `/${client.tenantId}/oauth2/v2.0/token`;
    const body = new URLSearchParams({
      grant_type: 'client_credentials',
      client_id: client.clientId,
      scope: `${resource}/.default`,
      ...(await proof(client, this.url.replace(/\/+$/, '') + path)),
    });
    const reply = await this.#endpoint.send({ path, headers: {}, body }, UNCHARGED);
    return { ...accessTokenIn(reply, remedyFor(reply)), tenantId: client.tenantId };
  }
}

/** The schema cannot vouch for an ID that comes from a Secret or an annotation. */
function checkIds({ tenantId, clientId }: Client): void {
  for (const [what, id] of Object.entries({ tenant: tenantId, client: clientId })) {
    if (ENTRA_ID.test(id)) continue;
    throw new SyncFailure('InvalidData', `its ${what} ID is not a GUID; correct it where it is kept`);
  }
}

function remedyFor({ body }: HttpReply): string {
  const code = Number(Json.parse(body)?.get('error_codes')?.elements[0]?.text);
  return REMEDIES[code] ?? "check tenantId, clientId and the credential. Entra's sign-in logs say why";
}
