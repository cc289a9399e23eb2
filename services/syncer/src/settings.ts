import { backendSettings } from '@freshet/backends/settings';
import { busSettings } from '@freshet/bus/settings';
import { kubeSettings, scopeSettings } from '@freshet/kube/settings';
import { serviceSettings, type Setting, wholeNumber } from '@freshet/runtime/settings';

const concurrency: Setting<number> = {
  env: 'FRESHET_CONCURRENCY',
  description:
    'How many objects one syncer works on at once, not counting those that wait for a backend or have taken over a second. Also the most requests that it has open to one backend.',
  fallback: '32',
  ...wholeNumber(1, 1024),
};

export const settings = {
  ...kubeSettings,
  ...scopeSettings,
  ...busSettings,
  ...backendSettings,
  concurrency,
  ...serviceSettings,
};
