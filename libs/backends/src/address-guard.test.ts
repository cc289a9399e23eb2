import { expect, test } from 'vitest';
import { tenantGuard } from './address-guard.ts';
import { backendSettings } from './settings.ts';

const mayDial = tenantGuard(backendSettings.backendAllowCidrs.parse('127.0.0.2, 169.254.20.0/24'));

test.for([
  '127.0.0.1',
  '0.0.0.0',
  '169.254.169.254',
  '::',
  '::1',
  '::ffff:7f00:1',
  '::ffff:169.254.169.254',
  'fe80::1',
  'fd00:ec2::254',
])('a tenant may not dial %s', (address) => expect(mayDial(address)).toBe(false));

test.for(['10.96.0.10', '192.0.2.1', '2001:db8::1', '127.0.0.2', '169.254.20.10'])(
  'a tenant may dial %s',
  (address) => expect(mayDial(address)).toBe(true),
);
