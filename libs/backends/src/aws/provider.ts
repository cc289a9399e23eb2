import { SyncFailure } from '@freshet/api';
import type { Provider, ProviderContext } from '../provider.ts';
import { credentialsFor } from './credentials.ts';
import type { AwsSettings } from './schema.ts';
import { Session } from './session.ts';
import { clientConfigFor } from './transport.ts';

/** Each service's client is loaded at its first use. */
export async function openAws(settings: AwsSettings, context: ProviderContext): Promise<Provider> {
  const config = clientConfigFor(settings, context);
  const provider = await openService(
    settings,
    new Session(config, credentialsFor(settings, context, config)),
  );
  return {
    ...provider,
    async read(request) {
      if (request.params) throw new SyncFailure('InvalidData', 'params are only for Vault; remove them');
      return provider.read(request);
    },
  };
}

async function openService({ service }: AwsSettings, session: Session): Promise<Provider> {
  if (service === 'SecretsManager') return (await import('./secrets-manager.ts')).openSecretsManager(session);
  if (service === 'ParameterStore') return (await import('./parameter-store.ts')).openParameterStore(session);
  if (service === 'ECR') return (await import('./ecr.ts')).openEcr(session);
  throw new SyncFailure(
    'BackendNotFound',
    'it names a service that this release does not know; upgrade Freshet',
  );
}
