import { execFileSync } from 'node:child_process';

const KEY = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2'];

/** A CA, and a certificate from it for one name alone that serves a server as well as a client. */
export function makeCertificates(group, name, altName = 'IP:127.0.0.1') {
  const [ca, caKey, cert, key] = ['ca', 'ca-key', 'cert', 'key'].map((part) =>
    group.file(`${name}-${part}.pem`),
  );
  const request = (...args) => execFileSync('openssl', ['req', '-x509', ...KEY, ...args], { stdio: 'pipe' });
  request('-subj', `/CN=${name}-ca`, '-out', ca, '-keyout', caKey);
  const extensions = ['-addext', `subjectAltName=${altName}`, '-addext', 'basicConstraints=CA:FALSE'];
  request('-subj', `/CN=${name}`, '-out', cert, '-keyout', key, '-CA', ca, '-CAkey', caKey, ...extensions);
  return { ca, cert, key };
}
