import { expect, test } from 'vitest';
import { matchesLabels, parseSelector } from './selector.ts';

const labels = { app: 'shop', 'example.org/tier': 'web', replicas: '3', blank: '' };

test.for([
  ['app=shop', true],
  [' app == shop , example.org/tier ', true],
  ['app=shop,missing', false],
  ['app!=shop', false],
  ['missing!=x', true],
  ['app in (blog, shop),replicas notin (1,2)', true],
  ['missing notin (x)', true],
  ['!app', false],
  ['!constructor', true],
  ['blank=', true],
  ['replicas>2,replicas<4', true],
  ['app>2', false],
])('%j matches: %s', ([text, matches]) => {
  expect(matchesLabels(parseSelector(text).value, labels)).toBe(matches);
});

test.for(['', ' ', 'a=b,', 'a=b=c', 'a in (b', 'a in b', 'a: b', 'a=*', '{"a":"b"}'])(
  '%j is refused',
  (text) => {
    expect(parseSelector(text).problem).toMatch(/not a label selector/);
  },
);
