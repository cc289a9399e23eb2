import type { BackendDefinition } from '../definition.ts';
import { awsSchema, type AwsSettings } from './schema.ts';
import { spellings } from './spellings.ts';

export const aws: BackendDefinition<AwsSettings> = {
  description: 'AWS Secrets Manager, Parameter Store or ECR.',
  schema: awsSchema,
  column: { name: 'AWS', field: 'service' },
  credentialRefs: ({ auth }) => [auth.accessKey?.idRef, auth.accessKey?.secretRef],
  serviceAccount({ auth: { serviceAccount } }) {
    if (!serviceAccount || serviceAccount.audiences?.length) return serviceAccount;
    return { ...serviceAccount, audiences: ['sts.amazonaws.com'] };
  },
  spellings,
  open: async (settings, context) => (await import('./provider.ts')).openAws(settings, context),
};
