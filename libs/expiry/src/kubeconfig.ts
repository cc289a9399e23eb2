import { earliest } from '@freshet/api';
import { parse } from 'yaml';
import { leafExpiry } from './certificates.ts';
import { tokenExpiry } from './tokens.ts';

/** The expiry of the credentials of the current context's user, or, without one, of any user. */
export function kubeconfigExpiry(text: string): number | undefined {
  // The parser's warnings would quote the text, and its check for repeated keys is quadratic.
  const config: unknown = parse(text, { logLevel: 'error', uniqueKeys: false, prettyErrors: false });
  const current = at(config, 'current-context');
  const context = listAt(config, 'contexts').find((entry) => at(entry, 'name') === current);
  const users = listAt(config, 'users').filter(
    (entry) => !context || at(entry, 'name') === at(context, 'context', 'user'),
  );
  return earliest(
    users.flatMap((entry) => [
      tokenExpiry(textAt(entry, 'user', 'token')),
      tokenExpiry(textAt(entry, 'user', 'auth-provider', 'config', 'id-token')),
      leafExpiry(
        'tls.crt',
        Buffer.from(textAt(entry, 'user', 'client-certificate-data'), 'base64').toString(),
        [],
      ),
    ]),
  );
}

function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((parent, name) => (parent as Record<string, unknown> | null | undefined)?.[name], value);
}

function listAt(value: unknown, name: string): unknown[] {
  const list = at(value, name);
  return Array.isArray(list) ? list : [];
}

function textAt(value: unknown, ...path: string[]): string {
  const text = at(value, ...path);
  return typeof text === 'string' ? text : '';
}
