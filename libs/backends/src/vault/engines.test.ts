import { Json } from '@freshet/api';
import { expect, test } from 'vitest';
import { engineReading } from './engines.ts';

const ROTATED = Date.UTC(2027, 0, 5);
const HOUR = 3_600_000;

function staticRole(data, began, memo?) {
  const reply = Json.parse(JSON.stringify({ data: { last_vault_rotation: new Date(ROTATED), ...data } }));
  return engineReading(reply.get('data'), { began, memo });
}

test('a static role is read again just after its rotation', () => {
  expect(staticRole({ rotation_period: 3600, ttl: 3000 }, ROTATED + 600_000).refreshAt).toBe(
    ROTATED + HOUR + 1000,
  );
});

test('a reset ttl beside the old stamp does not pass for the rotation', () => {
  const late = ROTATED + HOUR + 1500;
  expect(staticRole({ rotation_period: 3600, ttl: 3600 }, late).refreshAt).toBeLessThan(late);

  const hourly = { rotation_schedule: '0 * * * *', ttl: 3600 };
  const { memo } = staticRole(hourly, ROTATED);
  expect(staticRole(hourly, late, memo).refreshAt).toBeLessThan(late);
  expect(
    staticRole({ ...hourly, last_vault_rotation: new Date(late) }, late, memo).refreshAt,
  ).toBeGreaterThan(late + HOUR);
});

test('a lease is not issued again and again while its token runs out', () => {
  const lease = (loginEndsAt, memo?) =>
    engineReading(Json.parse('{}'), {
      lease: { endsAt: ROTATED + 24 * HOUR, loginEndsAt },
      isStaticToken: true,
      memo,
    });
  const first = lease(ROTATED + HOUR);
  expect(first).toMatchObject({ expiresAt: ROTATED + HOUR, isFinal: false });
  expect(lease(ROTATED + HOUR - 500, first.memo).isFinal).toBe(true);
  expect(lease(ROTATED + 2 * HOUR, first.memo).isFinal).toBe(false);
});

test('a forged memo does not put a rotation off', () => {
  const role = { rotation_period: 3600, ttl: 3600 };
  const { memo, refreshAt } = staticRole(role, ROTATED);
  const forged = memo.replace(/\d+$/, String(Number.MAX_SAFE_INTEGER));
  expect(staticRole(role, ROTATED, forged).refreshAt).toBe(refreshAt);
});

test.for([
  [
    'a Google Cloud token',
    { token: 't', expires_at_seconds: (ROTATED + HOUR) / 1000, token_ttl: 3599 },
    ROTATED + HOUR,
  ],
  ['an identity token', { token: 't', client_id: 'c', ttl: 3600 }, ROTATED + HOUR],
  ["a role's settings", { client_id: 'c', ttl: 3600 }, undefined],
])('the expiry of %s, which has no lease', ([, data, expiresAt]) => {
  const reading = engineReading(Json.parse(JSON.stringify(data)), { began: ROTATED });
  expect(reading).toMatchObject({ expiresAt, issued: expiresAt !== undefined });
});
