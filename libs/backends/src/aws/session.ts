import type { Credentials, CredentialSource } from './credential-source.ts';
import { failureOf } from './errors.ts';
import type { ClientConfig } from './transport.ts';

/** Makes one call. `action` is its name in an IAM policy, and whatever goes wrong is a SyncFailure. */
export type Caller<Client> = <T>(action: string, send: (client: Client) => Promise<T>) => Promise<T>;

/** One backend's way into AWS. A client is handed finished credentials, so the SDK never looks for any. */
export class Session {
  constructor(
    private readonly config: ClientConfig,
    private readonly source: CredentialSource,
  ) {}

  callerFor<Client>(
    Service: new (config: ClientConfig & { credentials: Credentials }) => Client,
  ): Caller<Client> {
    let current: { credentials: Credentials; client: Client } | undefined;
    return async (action, send) => {
      const credentials = await this.source.get();
      if (current?.credentials !== credentials) {
        const { accessKeyId, secretAccessKey, sessionToken } = credentials;
        const client = new Service({
          ...this.config,
          credentials: { accessKeyId, secretAccessKey, sessionToken },
        });
        current = { credentials, client };
      }
      try {
        return await send(current.client);
      } catch (error) {
        const failure = failureOf(error, action);
        if (failure.reason === 'Denied') this.source.doubt?.();
        throw failure;
      }
    };
  }
}
