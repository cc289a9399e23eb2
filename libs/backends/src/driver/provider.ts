import { caBundlesOf, Endpoint, tokenIn } from '../endpoint.ts';
import { objectIn } from '../reply.ts';
import type { Provider, ProviderContext } from '../provider.ts';
import { readingOf } from './reply.ts';
import type { DriverSettings } from './schema.ts';

const REMEDIES = {
  notFound: 'check the key, or mark the source optional',
  denied: "check the backend's token, and what the driver lets this namespace read",
};

export function openDriver(settings: DriverSettings, context: ProviderContext): Provider {
  const endpoint = new Endpoint(settings.url, context, caBundlesOf(settings, context));
  const token = settings.auth && tokenIn(context.credentials.get(settings.auth.token.secretRef));
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return {
    possibleSpellings: (key) => [key],
    spellingFor: () => Promise.resolve((key) => key),
    async read({ key, version, reader: { namespace, name }, backpressure }) {
      const reply = await endpoint.send({ query: { key, namespace, name, version }, headers }, backpressure);
      return readingOf(objectIn(reply, REMEDIES));
    },
  };
}
