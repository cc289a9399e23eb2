import type { BackendDefinition } from '../definition.ts';
import { vaultSchema, type VaultSettings } from './schema.ts';
import { spellings } from './spellings.ts';

export const vault: BackendDefinition<VaultSettings> = {
  description: 'Vault or OpenBao.',
  schema: vaultSchema,
  column: { name: 'Vault', field: 'server' },
  credentialRefs: ({ auth, caBundleRef }) => [auth.token?.secretRef, auth.appRole?.secretRef, caBundleRef],
  serviceAccount: ({ auth }) => auth.kubernetes?.serviceAccount,
  spellings,
  open: async (settings, context) => new (await import('./provider.ts')).VaultProvider(settings, context),
};
