import { limitsOf } from '@freshet/api';
import {
  Allowance,
  ANY_ADDRESS,
  BackendLimiter,
  bytesOf,
  findProperty,
  openProvider,
  propertiesOf,
  readPrefix,
} from '@freshet/backends';

export const TOKEN_REF = { name: 'login', key: 'token' };

const reader = { namespace: 'shop', name: 'db' };
const asText = (properties) =>
  Object.fromEntries(properties.map(([name, value]) => [name, value && bytesOf(value).toString('latin1')]));

/** Reads a prefix as a sync does that never waits for memory. */
export const readUnder = (tree, prefix, check = (_key) => {}) =>
  readPrefix(tree, { prefix, check, allowance: new Allowance(), backpressure() {} });

/** Opens a backend whose credential is one token. `data` gives the keys of a source, with one character for each byte. */
export async function openWithToken(spec, token) {
  const provider = await openProvider(spec, {
    credentials: new Map([[TOKEN_REF, Buffer.from(token)]]),
    serviceAccount: { ...reader, requestToken: () => Promise.resolve(token) },
    limiter: new BackendLimiter(limitsOf({ limits: { requestsPerSecond: 1000 } })),
    mayDial: ANY_ADDRESS,
    mayUseOwnIdentity: false,
  });
  const read = (request) => provider.read({ ...request, reader, backpressure() {} });
  const data = async (source) => {
    const { keyPrefix, as, select } = source;
    const reading = await (keyPrefix ? readUnder(provider.tree, keyPrefix) : read(source));
    const value = (await reading.valueFor?.(source)) ?? reading.value;
    if (as) return asText([[as, value]]);
    if (!select) return asText(propertiesOf(value));
    return asText(Object.entries(select).map(([key, path]) => [key, findProperty(value, path)]));
  };
  return { provider, read, data };
}
