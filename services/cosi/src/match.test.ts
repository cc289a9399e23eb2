import { expect, test } from 'vitest';
import { matching } from './match.ts';

const access = {
  metadata: { namespace: 'media', name: 'reader', labels: { tier: 'hot' } },
  grant: { accountId: 'account', bucketIds: ['one', 'two'] },
};

test.for([
  [{ id: 'account' }, 1],
  [{ id: 'two', kind: 'bucketaccesses' }, 1],
  [{ id: 'reader' }, 0],
  [{ id: 'account', namespace: 'shop' }, 0],
  [{ id: 'account', kind: 'SecretSync' }, 0],
  [{ name: 'reader', namespace: 'media' }, 1],
  [{ selector: 'tier=hot' }, 1],
  [{ selector: 'tier!=hot' }, 0],
  [{ clusterBackend: 'reader' }, 0],
])('%j matches %i', ([target, count]) => {
  expect(matching(target, [access])).toHaveLength(count);
});
