import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { until } from '@freshet/sandbox';
import { describe, expect } from 'vitest';
import { sharedTest as test } from '@freshet/harness/fixtures';
import { leasedUsers } from '@freshet/harness/leased-users';
import { fromVault } from '@freshet/harness/tenant';

const lifeOf = ({ lastSync, expiresAt }) => (Date.parse(expiresAt) - Date.parse(lastSync)) / 1000;

describe.concurrent("Vault's other engines", () => {
  test('a dynamic Redis user in the Secret can log in throughout several rotations', async ({ t }) => {
    const { key, logsIn } = await leasedUsers(t, { default_ttl: 9 });
    await t.useVault();
    const sources = ['username', 'password'].map((name) => ({
      backend: 'vault',
      key,
      select: { [name]: name },
    }));
    await t.synced('redis', { sources });
    const first = await t.data('redis');
    const users = new Set();
    const refused = [];
    const tryCurrentUser = async () => {
      const login = await t.data('redis');
      if (!(await logsIn(login))) refused.push(login.username);
      return users.add(login.username).size > 3;
    };
    await until('it has rotated three times', tryCurrentUser, 40_000);
    expect(refused).toEqual([]);
    expect(await logsIn(first)).toBe(false);
  });

  test('a lease is not polled, and ends with the token that issued it', async ({ t, world }) => {
    const { key } = await leasedUsers(t, { default_ttl: '24h' });
    await t.useVault();
    const { lastSync, nextSync } = await t.synced('long', fromVault(key));
    expect((Date.parse(nextSync) - Date.parse(lastSync)) / 3_600_000).toBeCloseTo(16, 1);

    const auth = await t.appRole(key, { token_ttl: 600 });
    await t.useVault(
      (await world.vault.call('POST', 'auth/token/create', { policies: [t.namespace], ttl: 300 })).auth
        .client_token,
    );
    expect((await t.event('changed', 'long', 2)).data.trigger).toBe('credentials');
    await t.backend('approle', { vault: { server: world.vault.url, auth } });
    expect(lifeOf(await t.synced('by-token', fromVault(key))) / 300).toBeCloseTo(1, 1);
    expect(lifeOf(await t.synced('by-login', fromVault(key, { backend: 'approle' }))) / 600).toBeCloseTo(
      1,
      1,
    );
  });

  test("a static role's password follows its rotation, and nothing else counts as a change", async ({
    t,
    world,
  }) => {
    const { administer, logsIn } = await leasedUsers(t);
    const username = `${t.namespace}-static`;
    await administer(`ACL SETUSER ${username} on >first +ping`);
    await world.vault.call('POST', `${t.namespace}/static-roles/fixed`, {
      db_name: 'redis',
      username,
      rotation_period: 10,
    });
    await t.useVault();
    await t.synced('redis', {
      ...fromVault(`${t.namespace}/static-creds/fixed`),
      refresh: { interval: 'never' },
    });
    const first = await t.data('redis');
    expect(first.ttl).toBeUndefined();

    await until('the password is rotated', () => t.events('changed', 'redis')[1], 40_000);
    expect(t.events('changed', 'redis')[1].data.changedKeys).toEqual(['last_vault_rotation', 'password']);
    expect(await logsIn(first)).toBe(false);
  });

  test('under an intermediate CA, tls.crt is enough for a client that trusts the root', async ({
    t,
    world,
  }) => {
    const post = async (path, body) => (await world.vault.call('POST', path, body))?.data;
    const [root, issuing] = ['root', 'issuing'].map((name) => `${t.namespace}-${name}`);
    for (const mount of [root, issuing]) await post(`sys/mounts/${mount}`, { type: 'pki' });
    const trusted = await post(`${root}/root/generate/internal`, {
      common_name: 'root',
      key_type: 'ec',
      ttl: '48h',
    });
    const { csr } = await post(`${issuing}/intermediate/generate/internal`, {
      common_name: 'issuing',
      key_type: 'ec',
    });
    const { certificate } = await post(`${root}/root/sign-intermediate`, {
      csr,
      common_name: 'issuing',
      ttl: '24h',
    });
    await post(`${issuing}/intermediate/set-signed`, { certificate });
    await post(`${issuing}/roles/web`, { allow_any_name: true, key_type: 'ec' });
    await t.useVault();
    const params = { common_name: 'web.example', ttl: '1h' };
    await t.synced(
      'tls',
      fromVault(`${issuing}/issue/web`, { params, select: { 'tls.crt': 'certificate' } }),
    );

    const [rootFile, chainFile] = [root, issuing].map((name) => world.sandbox.group.file(`${name}.pem`));
    writeFileSync(rootFile, trusted.certificate);
    writeFileSync(chainFile, (await t.data('tls'))['tls.crt']);
    const verdict = execFileSync('openssl', [
      'verify',
      '-CAfile',
      rootFile,
      '-untrusted',
      chainFile,
      chainFile,
    ]);
    expect(verdict.toString()).toMatch(/: OK/);
  });

  test('an SSH certificate expires when it says', async ({ t, world }) => {
    await world.vault.call('POST', `sys/mounts/${t.namespace}`, { type: 'ssh' });
    await world.vault.call('POST', `${t.namespace}/config/ca`, {
      generate_signing_key: true,
      key_type: 'ssh-ed25519',
    });
    await world.vault.call('POST', `${t.namespace}/roles/app`, {
      key_type: 'ca',
      allow_user_certificates: true,
      allowed_users: 'app',
      ttl: 600,
    });
    await t.useVault();
    const { x } = generateKeyPairSync('ed25519').publicKey.export({ format: 'jwk' });
    const blob = Buffer.concat([Buffer.from('\0\0\0\vssh-ed25519\0\0\0 '), Buffer.from(x, 'base64url')]);
    const params = { public_key: `ssh-ed25519 ${blob.toString('base64')}`, valid_principals: 'app' };
    expect(lifeOf(await t.synced('ssh', fromVault(`${t.namespace}/sign/app`, { params }))) / 600).toBeCloseTo(
      1,
      1,
    );
  });

  test('params issue a certificate, through a shared backend only with write: true', async ({ t, world }) => {
    const { namespace } = t;
    await world.vault.call('POST', `sys/mounts/${namespace}`, { type: 'pki' });
    await world.vault.call('POST', `${namespace}/root/generate/internal`, {
      common_name: 'CA',
      key_type: 'ec',
      ttl: '48h',
    });
    await world.vault.call('POST', `${namespace}/roles/web`, { allow_any_name: true, key_type: 'ec' });
    await t.secret('root', { token: world.vault.rootToken });
    const share = (write) =>
      world.apply({
        apiVersion: 'freshet.dev/v1',
        kind: 'ClusterSecretBackend',
        metadata: { name: namespace },
        spec: {
          vault: {
            server: world.vault.url,
            auth: { token: { secretRef: { namespace, name: 'root', key: 'token' } } },
          },
          allow: [{ namespaces: [namespace], keys: ['*'], write }],
        },
      });
    const from = (key, more) => ({ sources: [{ clusterBackend: namespace, key, ...more }] });
    const select = { 'tls.crt': 'certificate', 'tls.key': 'private_key' };
    const issue = (params) => ({
      ...from(`${namespace}/issue/web`, { params, select }),
      target: { type: 'kubernetes.io/tls' },
    });

    await share(false);
    expect(await t.fails('tls', issue({ common_name: 'web.example', ttl: '24h' }), 'Forbidden')).toMatch(
      /write: true/,
    );
    await share(true);
    const { expiresAt, lastSync, nextSync } = await t.reports('tls', 'Synced');
    const certificate = new X509Certificate((await t.data('tls'))['tls.crt']);
    expect([certificate.subject, Date.parse(certificate.validTo)]).toEqual([
      'CN=web.example',
      Date.parse(expiresAt),
    ]);
    expect((Date.parse(nextSync) - Date.parse(lastSync)) / 3_600_000).toBeCloseTo(16, 1);

    expect(await t.fails('nameless', issue({}), 'InvalidData')).toMatch(/HTTP 400/);
    expect(await t.fails('kv', from('secret/a', { params: { data: {} } }), 'InvalidData')).toMatch(
      /overwrite/,
    );
    await t.fails('token', from('auth/token/lookup-self'), 'Forbidden');
  });
});
