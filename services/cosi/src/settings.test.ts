import { expect, test } from 'vitest';
import { settings } from './settings.ts';

test.for([
  ['unix:///run/cosi.sock', 'unix:/run/cosi.sock'],
  ['/run/cosi.sock', 'unix:/run/cosi.sock'],
  ['tcp://localhost:9000', 'dns:localhost:9000'],
  ['[::1]:9000', 'dns:[::1]:9000'],
  ['unix://cosi.sock', undefined],
  ['https://localhost:9000', undefined],
  ['localhost:99999', undefined],
])('COSI_ENDPOINT %s is %s', ([text, target]) => {
  expect(settings.cosiEndpoint.parse(text)).toBe(target);
});
