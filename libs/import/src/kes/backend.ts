import type { TypedBackendSpec } from '@freshet/backends/specs';
import type { Fields } from '../fields.ts';
import { ambient, controllerAccount } from '../identity.ts';
import type { KesEnvironment, Options } from '../options.ts';

export type BackendType = 'secretsManager' | 'systemManager' | 'vault';

/** KES has no stores: a backend is part of each object, and the rest of it is the controller's environment. */
export function backendSettings(spec: Fields, type: BackendType, options: Options): TypedBackendSpec {
  const env = options.kesEnv ?? {};
  const setting = (field: string, variable: keyof KesEnvironment, fallback?: string): string => {
    const value = spec.text(field) ?? (env[variable] || fallback);
    if (!value)
      spec.error(field, "comes from the controller's environment", `pass --kes-env ${variable}=...`);
    return value ?? '';
  };
  for (const name of type === 'vault' ? ['region', 'roleArn'] : ['vaultRole', 'vaultMountPoint', 'kvVersion'])
    spec.lacks('note', name, `${name} has no effect on this backendType`);

  if (type !== 'vault') {
    return {
      aws: {
        service: type === 'secretsManager' ? 'SecretsManager' : 'ParameterStore',
        region: setting('region', 'AWS_REGION', env.AWS_DEFAULT_REGION),
        role: spec.text('roleArn'),
        auth: { ambient: ambient(spec, options) },
      },
    };
  }
  if (!env.VAULT_ADDR)
    spec.error(
      'backendType',
      "Vault's address is in the controller's environment",
      'pass --kes-env VAULT_ADDR=...',
    );
  const kubernetes = {
    mount: setting('vaultMountPoint', 'DEFAULT_VAULT_MOUNT_POINT'),
    role: setting('vaultRole', 'DEFAULT_VAULT_ROLE'),
    serviceAccount: controllerAccount(spec, options),
  };
  return {
    vault: {
      server: env.VAULT_ADDR ?? '',
      namespace: env.VAULT_NAMESPACE || undefined,
      auth: { kubernetes },
    },
  };
}
