import { expect, test, vi } from 'vitest';
import { deliveryOf, settle } from './delivery.ts';

test.for([
  '$JS.ACK.S.c.2.7.9.1799118000123999999.0',
  '$JS.ACK.domain.account.S.c.2.7.9.1799118000123999999.0.token',
])('reads %s', (reply) =>
  expect(deliveryOf({ reply })).toMatchObject({ count: 2, seq: 7, time: 1_799_118_000_123 }),
);

test('a delay is a whole number, since the broker ignores any other', () => {
  const respond = vi.fn<(payload: string) => void>();
  settle({ respond }, { againInMs: 0.0000001 });
  expect(respond).toHaveBeenCalledWith('-NAK {"delay":1000000}');
});
