import { Json, NAMESPACE_NAME } from '@freshet/api/wire';
import { busSettings } from '@freshet/bus/settings';
import { serviceSettings, type Setting, wholeNumber } from '@freshet/runtime/settings';

export interface Grant {
  token: string;
  /** The requester of what is sent with it. */
  name?: string;
  /** Undefined for all. */
  namespaces?: string[];
  /** A generated value exists nowhere else, so replacing it needs a right of its own. */
  mayRotate?: boolean;
}

const TOKEN = /^[\x21-\x7e]+$/;
/** Short enough for the room that a message of the largest size has for the gateway's additions. */
const NAME = /^\P{Cc}{0,80}$/u;

const gatewayToken: Setting<Grant[]> = {
  env: 'FRESHET_GATEWAY_TOKEN',
  placeholder: 'token',
  description:
    'A bearer token that may requeue in every namespace. This or FRESHET_GATEWAY_TOKENS is required.',
  fallback: '',
  expects: 'ASCII without spaces, such as the output of: openssl rand -hex 32',
  parse: (text) => (text === '' ? [] : TOKEN.test(text) ? [{ token: text }] : undefined),
};

const gatewayTokenName: Setting<string> = {
  env: 'FRESHET_GATEWAY_TOKEN_NAME',
  placeholder: 'name',
  description: 'The requester of what is sent with FRESHET_GATEWAY_TOKEN.',
  fallback: '',
  expects: 'one line of at most 80 characters',
  parse: (text) => (NAME.test(text) ? text : undefined),
};

const gatewayTokens: Setting<Grant[]> = {
  env: 'FRESHET_GATEWAY_TOKENS',
  placeholder: 'json',
  description:
    'More tokens, each limited to the namespaces that it lists. Only one with "rotate": true may send rotate. Its "name" becomes the requester.',
  fallback: '',
  expects:
    'JSON like [{"token": "...", "name": "ci", "namespaces": ["shop"]}], with ASCII tokens, exact namespaces and names of at most 80 characters',
  parse(text) {
    const list = Json.parse(text || '[]');
    const grants = list?.elements.map(grantIn);
    return list?.type === 'array' && grants?.every((grant) => grant !== undefined) ? grants : undefined;
  },
};

function grantIn(entry: Json): Grant | undefined {
  const token = entry.get('token')?.text.trim() ?? '';
  const name = entry.get('name')?.text ?? '';
  const namespaces = entry.get('namespaces')?.elements.map(({ text }) => text) ?? [];
  const mayRotate = entry.get('rotate')?.text === 'true';
  const areNames = namespaces.length > 0 && namespaces.every((text) => NAMESPACE_NAME.pattern.test(text));
  return TOKEN.test(token) && NAME.test(name) && areNames
    ? { token, name: name || undefined, namespaces: [...new Set(namespaces)], mayRotate }
    : undefined;
}

const gatewayRate: Setting<number> = {
  env: 'FRESHET_GATEWAY_RATE',
  description:
    'How many requests a second each token may make on average. Ten seconds of that may come at once.',
  fallback: '200',
  ...wholeNumber(1, 1_000_000),
};

export const settings = {
  ...busSettings,
  gatewayToken,
  gatewayTokenName,
  gatewayTokens,
  gatewayRate,
  ...serviceSettings,
};
