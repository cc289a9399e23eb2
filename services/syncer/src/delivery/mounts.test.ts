import { KubeError } from '@freshet/kube';
import { Registry } from '@freshet/runtime';
import { expect, test } from 'vitest';
import { MountRefresher } from './mounts.ts';

const sync = (namespace, name) => ({ metadata: { namespace, name, uid: `${namespace}/${name}` }, spec: {} });
const podsMounting = (secretName, count) =>
  Array.from({ length: count }, (_, index) => ({
    metadata: { name: `${secretName}-${index}` },
    spec: {
      containers: [{ volumeMounts: [{ name: 'v' }] }],
      volumes: [{ name: 'v', secret: { secretName } }],
    },
  }));

/** Every namespace has these Pods. */
function refresherOf(items, onPatch: (namespace: string, name: string) => unknown = () => {}) {
  const calls = { listings: 0, patches: [], events: [] };
  const kube = {
    call: async () => (calls.listings++, { metadata: {}, items }),
    async patch(_resource, { namespace, name }, { metadata }) {
      await onPatch(namespace, name);
      calls.patches.push(`${namespace}/${name} ${Object.values(metadata.annotations).join()}`);
    },
  };
  const events = { record: ({ reason }) => calls.events.push(reason) };
  return { calls, refresher: new MountRefresher(kube, events, new Registry()) };
}

test('changes that come together share a listing, and only the newest of a Secret is sent', async () => {
  const { calls, refresher } = refresherOf([...podsMounting('a', 1), ...podsMounting('b', 1)]);
  for (const [name, revision] of [
    ['a', 'old'],
    ['a', 'new'],
    ['b', 'only'],
  ])
    refresher.refresh(sync('shop', name), revision);
  await expect.poll(() => new Set(calls.patches)).toEqual(new Set(['shop/a-0 new', 'shop/b-0 only']));
  expect(calls.listings).toBe(1);
});

test('neither many Pods nor a namespace whose patches hang hold up another Secret', async () => {
  const pods = [...podsMounting('many', 1000), ...podsMounting('one', 1)];
  const { calls, refresher } = refresherOf(
    pods,
    (namespace) => namespace === 'hung' && new Promise(() => {}),
  );
  for (const namespace of ['hung', 'shop']) refresher.refresh(sync(namespace, 'many'), 'r');
  await expect.poll(() => calls.patches.length).toBeGreaterThan(0);
  refresher.refresh(sync('shop', 'one'), 'r');
  await expect.poll(() => calls.patches, { timeout: 4000 }).toContain('shop/one-0 r');
  expect(calls.patches.indexOf('shop/one-0 r')).toBeLessThan(100);
  // With no Pod left to mount it, a newer change ends the work.
  pods.length = 0;
  refresher.refresh(sync('shop', 'many'), 'last');
});

test('a Pod that is refused is reported, and the others are annotated', async () => {
  const refuse = (_namespace, name) =>
    name === 'a-0' && Promise.reject(new KubeError('PATCH', '', { code: 403 }));
  const { calls, refresher } = refresherOf(podsMounting('a', 2), refuse);
  refresher.refresh(sync('shop', 'a'), 'r');
  await expect.poll(() => calls.events).toEqual(['RefreshFailed']);
  expect(calls.patches).toEqual(['shop/a-1 r']);
});
