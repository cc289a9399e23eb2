/** What Freshet's own services share with the client, so that all connect in one way. */
export { authenticatorFor, type NatsAccess, openConnection } from './connection.ts';
export { AccessError, type AccessOption, isForbidden, isFull, whatIsForbidden } from './errors.ts';
export { handshakeProblem, tryHandshake } from './handshake.ts';
export { checkTlsFiles, type TlsFiles } from './tls-files.ts';
