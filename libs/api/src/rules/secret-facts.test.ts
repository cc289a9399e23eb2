import { expect, test } from 'vitest';
import { secretFacts } from './secret-facts.ts';

test("kubectl's last-applied annotation, which holds the values, is not kept", () => {
  const annotations = {
    'kubectl.kubernetes.io/last-applied-configuration': '{"stringData":{"a":"hunter2"}}',
  };
  expect(secretFacts({ name: 'db', uid: 'u', resourceVersion: '1', annotations })).toEqual({
    uid: 'u',
    resourceVersion: '1',
    claims: 0,
  });
});
