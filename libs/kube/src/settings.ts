import type { Setting } from '@freshet/runtime/settings';

const kubeconfig: Setting<string> = {
  env: 'KUBECONFIG',
  placeholder: 'path',
  description:
    "The kubeconfig file, or a list of them. Default: the pod's service account, else ~/.kube/config.",
  fallback: '',
  expects: 'a path',
  parse: (text) => text,
};

export const kubeSettings = { kubeconfig };
