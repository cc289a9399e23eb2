import { expect, test } from 'vitest';
import { Catalog } from './catalog.ts';

const ARN = 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:';
const BACKENDS = {
  vault: { vault: {} },
  driver: { driver: {} },
  parameters: { aws: { service: 'ParameterStore' } },
  secrets: { aws: { service: 'SecretsManager' } },
};

test.for([
  ['secret/data/shop/db', { backend: 'vault', key: 'secret/shop/db' }, true],
  ['secret/data/shop/db', { backend: 'driver', key: 'secret/shop/db' }, false],
  ['secret/data/shop/new', { backend: 'vault', keyPrefix: 'secret/shop' }, true],
  ['secret/data/shopping/new', { backend: 'vault', keyPrefix: 'secret/shop' }, false],
  ['/app/flag', { backend: 'parameters', key: 'app/flag' }, true],
  ['/app/flag', { backend: 'secrets', key: 'app/flag' }, false],
  ['flat', { backend: 'parameters', keyPrefix: '/' }, true],
  ['shop/db', { backend: 'secrets', key: `${ARN}shop/db-AbC123` }, true],
  [
    'shop',
    { backend: 'secrets', key: `${ARN}shop-secret` },
    false,
    ['shop-secret', `${ARN}shop-secret-AbC123`],
  ],
])('the id %s and the source %j match: %s', ([id, source, matches, ids]) => {
  const catalog = new Catalog(
    () => true,
    ({ name }) => ({ spec: BACKENDS[name] }),
  );
  catalog.set('shop/db', {
    metadata: { namespace: 'shop', name: 'db' },
    spec: { sources: [source] },
    status: { ids },
  });
  expect(catalog.match({ id })).toHaveLength(Number(matches));
});

test('an object is found as it is now, by the ids that it has now', () => {
  const catalog = new Catalog(
    () => true,
    () => undefined,
  );
  const set = (generation, key, status) => {
    const sync = { metadata: { name: 'db', uid: 'u', generation }, spec: { sources: [{ key }] }, status };
    catalog.set('shop/db', sync);
    return sync;
  };
  const found = (...ids) => ids.map((id) => catalog.match({ id }));

  set(1, 'key', { ids: ['first'] });
  const polled = set(1, 'key', { ids: ['first'], lastSync: 'later' });
  expect(found('key', 'first')).toEqual([[polled], [polled]]);
  const renamed = set(1, 'key', { ids: ['second'] });
  expect(found('first', 'second')).toEqual([[], [renamed]]);
  const edited = set(2, 'other', { ids: ['second'] });
  expect(found('key', 'other')).toEqual([[], [edited]]);
  catalog.set('shop/db', undefined);
  expect(found('other', 'second')).toEqual([[], []]);
});
