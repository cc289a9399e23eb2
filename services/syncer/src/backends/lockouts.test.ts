import { expect, test } from 'vitest';
import { Lockouts } from './lockouts.ts';

/** Three syncers, and a Vault that counts refusals in a row. */
function setUp() {
  const state = { record: undefined, isLocked: false, inARow: 0, most: 0 };
  const locks = {
    async tryAcquire() {
      if (state.isLocked) return undefined;
      state.isLocked = true;
      return { release: async () => (state.isLocked = false) };
    },
  };
  const store = {
    get: async () => state.record && { ...state.record, remove: async () => (state.record = undefined) },
    set: async (_account, record) => (state.record = record),
  };
  const syncers = [1, 2, 3].map(() => new Lockouts(locks, store));
  const vault = async (version) => {
    state.inARow = version === 'right' ? 0 : state.inARow + 1;
    state.most = Math.max(state.most, state.inARow);
    return { status: version === 'right' ? 200 : 400 };
  };
  const logInAll = (version) =>
    Promise.all(
      syncers.map((syncer) =>
        syncer
          .guardFor(version)(['role'], () => vault(version))
          .then(
            ({ status }) => status,
            ({ reason }) => reason,
          ),
      ),
    );
  return { state, logInAll };
}

test('a wrong secret ID is tried twice by all syncers together, and a corrected one at once', async () => {
  const { state, logInAll } = setUp();
  await logInAll('wrong');
  expect(await logInAll('wrong')).toEqual(['Denied', 'Denied', 'Denied']);
  expect([await logInAll('right'), state.most]).toEqual([[200, 200, 200], 2]);
});

test('many wrong ones stay under five, and do not stop one that is known to work', async () => {
  const { state, logInAll } = setUp();
  await logInAll('right');
  for (const version of 'abcdef') await logInAll(version);
  expect([state.most, await logInAll('right')]).toEqual([4, [200, 200, 200]]);
});
