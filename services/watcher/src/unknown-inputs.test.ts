import { expect, test } from 'vitest';
import { isUnknown } from './unknown-inputs.ts';

const caches = { knows: (_resource, namespace) => namespace !== 'refused', backend: () => undefined };
const from = (namespace) => ({ secret: { namespace, name: 'login' } });

test.for([
  ['source', 'shop', [from('refused')], true],
  ['source', 'shop', [from('refused'), from('shop')], false],
  ['drift', 'refused', [from('shop')], true],
  ['drift', 'shop', [from('refused')], false],
  ['backend', 'refused', [{ backend: 'vault' }], true],
  ['backend', 'refused', [{ clusterBackend: 'vault' }], false],
  ['spec', 'refused', [from('refused')], false],
])(
  'whether a change of %s is unknown, in the namespace %s with %j',
  ([change, namespace, sources, expected]) => {
    expect(isUnknown(change, { metadata: { namespace, name: 'db' }, spec: { sources } }, caches)).toBe(
      expected,
    );
  },
);
