import { firstReply } from '@freshet/sandbox';

export const RENEW = 'path "sys/leases/renew" { capabilities = ["update"] }';
export const RENEW_TOKEN = 'path "auth/token/renew-accessor" { capabilities = ["update"] }';
export const REVOKE = 'path "sys/leases/revoke" { capabilities = ["update"] }';

/** Vault's database engine on a Redis, mounted at the tenant's name. Its key leases users who can be tried. */
export async function leasedUsers(t, role = {}, redis = t.world.servers.redis) {
  const { namespace } = t;
  const { vault } = t.world;
  const says = (command) => firstReply(redis.port, `${command}\r\n`);
  const { password } = new URL(redis.url);
  const administer = (command) => says(password ? `AUTH ${password}\r\n${command}` : command);
  const addRole = (name, settings = {}) =>
    vault.call('POST', `${namespace}/roles/${name}`, {
      db_name: 'redis',
      creation_statements: '["+ping"]',
      ...settings,
    });

  await administer(`ACL SETUSER ${namespace} on >admin ~* +@all`);
  await vault.call('POST', `sys/mounts/${namespace}`, { type: 'database' });
  await vault.call('POST', `${namespace}/config/redis`, {
    plugin_name: 'redis-database-plugin',
    host: '127.0.0.1',
    port: redis.port,
    username: namespace,
    password: 'admin',
    allowed_roles: '*',
  });
  await addRole('app', role);

  const allow = (...lines) => {
    const policy = [`path "${namespace}/creds/*" { capabilities = ["read"] }`, ...lines].join('\n');
    return vault.call('PUT', `sys/policies/acl/${namespace}`, { policy });
  };
  return {
    key: `${namespace}/creds/app`,
    administer,
    addRole,
    /** Sets the policy of the AppRole. */
    allow,
    logsIn: async (user) => (await says(`AUTH ${user.username} ${user.password}`)).startsWith('+OK'),
    /** The IDs of a role's leases that have not ended. */
    async leases(name = 'app') {
      const path = `${namespace}/creds/${name}`;
      const listing = await vault.call('GET', `sys/leases/lookup/${path}?list=true`).catch((error) => {
        if (!error.message.includes('404')) throw error;
      });
      return (listing?.data.keys ?? []).map((key) => `${path}/${key}`);
    },
    /** Adds a SecretBackend named `vault`, which logs in with an AppRole of these settings and policy lines. */
    async useAppRole(settings = {}, lines = [], server = vault.url) {
      const auth = await t.appRole('nothing', settings);
      await allow(...lines);
      await t.backend('vault', { vault: { server, auth } });
    },
  };
}
