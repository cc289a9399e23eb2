import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { detectExpiry } from './detect.ts';

const folder = mkdtempSync(join(tmpdir(), 'freshet-certificates-'));
afterAll(() => rmSync(folder, { recursive: true }));

function certificate(name, days, issuer?) {
  const openssl = (args) => execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'ignore' });
  const request = `req -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=${name} -keyout ${name}.key`;
  openssl(issuer ? `${request} -out request` : `${request} -x509 -days ${days} -out ${name}.crt`);
  if (issuer)
    openssl(
      `x509 -req -in request -CA ${issuer}.crt -CAkey ${issuer}.key -set_serial 1 -days ${days} -out ${name}.crt`,
    );
  const [pem, key] = ['crt', 'key'].map((ending) => readFileSync(join(folder, `${name}.${ending}`), 'utf8'));
  return { pem, key, expiry: Date.parse(new X509Certificate(pem).validTo) };
}

const [old, root] = [certificate('old', 1), certificate('root', 10)];
const leaf = certificate('leaf', 5, 'root');

const EXPIRY = Date.UTC(2027, 0, 5, 3, 15);
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const jwt = (claims) => `${encoded({ alg: 'RS256' })}.${encoded(claims)}.c2ln`;
const token = jwt({ exp: EXPIRY / 1000 });
const eks = `k8s-aws-v1.${Buffer.from('https://sts.example/?X-Amz-Expires=60&x-amz-date=20270105T030000Z&X-Amz-Signature=0').toString('base64url')}`;
const kubeconfig = (user) => ({
  'current-context': 'here',
  clusters: [{ name: 'here', cluster: { 'certificate-authority-data': btoa(old.pem) } }],
  contexts: [{ name: 'here', context: { user: 'current' } }],
  users: [
    { name: 'unused', user: { token: jwt({ exp: 1 }) } },
    { name: 'current', user },
  ],
});

const detect = (values) =>
  detectExpiry(new Map(Object.entries(values).map(([key, text]) => [key, Buffer.from(text)])));

test.for([
  ['a JWT', { a: `Bearer ${token}\n` }, EXPIRY],
  ['the earlier of two', { a: jwt({ exp: EXPIRY / 1000 + 1 }), b: token }, EXPIRY],
  ['a JWT without exp', { a: jwt({ sub: 'x' }) }, undefined],
  ['a JWT past the year 9999', { a: jwt({ exp: 1e300 }) }, Date.parse('9999-12-31T23:59:59Z')],
  ['a host name', { a: 'db.shop.svc' }, undefined],
  ['an EKS token', { a: eks }, EXPIRY],
  ['a kubeconfig with an EKS token', { a: stringify(kubeconfig({ token: eks })) }, EXPIRY],
  ['a kubeconfig in JSON', { a: JSON.stringify(kubeconfig({ token })) }, EXPIRY],
  [
    'a kubeconfig with a certificate',
    { a: stringify(kubeconfig({ 'client-certificate-data': btoa(leaf.pem) })) },
    leaf.expiry,
  ],
  ['a kubeconfig that runs a command', { a: stringify(kubeconfig({ exec: { command: 'aws' } })) }, undefined],
  ['a broken kubeconfig', { a: 'users: [\nuser: {' }, undefined],
  ['a chain beside an old CA', { 'tls.crt': leaf.pem + root.pem, 'ca.crt': old.pem }, leaf.expiry],
  ['a chain in reverse, with CRLF', { bundle: (old.pem + leaf.pem).replaceAll('\n', '\r\n') }, leaf.expiry],
  ['a self-signed certificate', { certificate: root.pem }, root.expiry],
  ['a CA beside its key', { 'ca.crt': root.pem, 'ca.key': root.key }, root.expiry],
  ['a bundle of CAs', { 'certs.pem': old.pem + root.pem }, undefined],
  ...['ca.crt', 'CA_CERT', 'clusterCA', 'issuing_ca', 'cacert', 'caBundle', 'root.pem', 'bundle.pem'].map(
    (name) => [name, { [name]: old.pem }, undefined],
  ),
])('the expiry of %s', async ([, values, expiry]) => {
  expect(await detect(values)).toBe(expiry);
});

test('never fails, whatever is done to a value', async () => {
  const samples = fc.constantFrom(token, eks, leaf.pem + leaf.key, stringify(kubeconfig({ token })));
  await fc.assert(
    fc.asyncProperty(
      samples,
      fc.nat(600),
      fc.nat(20),
      fc.string({ unit: 'binary' }),
      async (text, at, cut, insert) => {
        const expiry = await detect({ a: text.slice(0, at) + insert + text.slice(at + cut) });
        expect(expiry === undefined || Number.isSafeInteger(expiry)).toBe(true);
      },
    ),
    { seed: 1, numRuns: 400 },
  );
});
