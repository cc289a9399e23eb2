import { Scope } from '@freshet/kube';
import { expect, test } from 'vitest';
import { ReadAhead } from './read-ahead.ts';
import { Snapshot } from './snapshot.ts';

const object = { namespace: 'shop', name: 'copy' };
const source = { namespace: 'shop', name: 'source' };
const sync = {
  metadata: { ...object, uid: 'u', generation: 1 },
  spec: { sources: [{ secret: { name: source.name } }] },
};

/** Answers each read of a Secret with the next of its versions. */
function clusterWith(versions, data = {}) {
  const reads = [];
  const get = async (_resource, { name }) => {
    reads.push(name);
    const resourceVersion = versions[name].shift();
    return resourceVersion && { metadata: { name, resourceVersion }, data };
  };
  return { scope: Scope.WHOLE_CLUSTER, get, getShared: get, reads };
}

async function load(lane, versions, { now = sync, data } = {}) {
  const readAhead = new ReadAhead();
  readAhead.remember(await Snapshot.take(clusterWith({ copy: ['1'], source: ['1'] }, data), sync));
  const cluster = clusterWith(versions);
  const readerFor = await readAhead.read({ lane, object }, cluster);
  const snapshot = await Snapshot.take(readerFor(now), now);
  return { reads: cluster.reads, version: snapshot.secret(source).metadata.resourceVersion };
}

test('a source that is newer than the target counts, though it was read first', async () => {
  expect(await load('changed', { source: ['10'], copy: ['9'] })).toEqual({
    reads: ['source', 'copy'],
    version: '10',
  });
});

test.for([
  ['someone may have written a newer value into the target', ['11']],
  ['there is no target', []],
])('a source is read again if %s', async ([, copy]) => {
  expect(await load('changed', { source: ['10', '12'], copy })).toEqual({
    reads: ['source', 'copy', 'source'],
    version: '12',
  });
});

test('a request reads its source once, after the target', async () => {
  expect((await load('requested', { source: ['8'], copy: ['9'] })).reads).toEqual(['copy', 'source']);
});

test('nothing that was read ahead counts for another spec', async () => {
  const edited = { ...sync, metadata: { ...sync.metadata, generation: 2 } };
  expect((await load('changed', { source: ['10', '12'], copy: ['9', '9'] }, { now: edited })).version).toBe(
    '12',
  );
});

test('large Secrets are read once, in order', async () => {
  const data = { a: 'x'.repeat(100_000) };
  expect((await load('changed', { source: ['8'], copy: ['9'] }, { data })).reads).toEqual(['copy', 'source']);
});
