import { existsSync } from 'node:fs';
import { Agent, type RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { quoteAll } from '@freshet/api';
import { SettingError } from '@freshet/runtime';
// The package's index would bring its generated client for every API along.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { kubeSettings } from './settings.ts';

/** Port forwarding uses the library's own agent, which must accept an intermediate CA as Transport does. */
class Config extends KubeConfig {
  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    await super.applyToHTTPSOptions(options);
    if (options.ca && options.agent instanceof Agent) options.agent.options.allowPartialTrustChain = true;
  }
}

/** Unlike the library's default, it never falls back to guessing at localhost:8080. */
export function loadKubeConfig(paths: string, context = ''): KubeConfig {
  const config = new Config();
  if (!paths && !context && process.env['KUBERNETES_SERVICE_HOST']) {
    config.loadFromCluster();
    return config;
  }

  const wanted = paths ? paths.split(delimiter) : [join(homedir(), '.kube', 'config')];
  const files = wanted.filter((file) => existsSync(file)).map(loadFile);
  if (files.length === 0) {
    throw new SettingError(
      kubeSettings.kubeconfig,
      `must name a kubeconfig: there is no ${wanted.join(' or ')}`,
    );
  }
  // As with kubectl, the first file to define a name wins.
  config.loadFromOptions({
    clusters: files.flatMap(({ clusters }) => clusters),
    users: files.flatMap(({ users }) => users),
    contexts: files.flatMap(({ contexts }) => contexts),
    currentContext: context || files.find(({ currentContext }) => currentContext)?.currentContext,
  });
  if (context && !config.getContextObject(context)) {
    const known = quoteAll(config.contexts.map(({ name }) => name)) || 'none';
    throw new SettingError(kubeSettings.context, `names no usable context: the kubeconfig has ${known}`);
  }
  if (!/^https?:\/\/./.test(config.getCurrentCluster()?.server ?? '')) {
    throw context
      ? new SettingError(kubeSettings.context, 'names a context whose cluster is missing, or has no server')
      : new SettingError(kubeSettings.kubeconfig, 'has no current cluster: run kubectl config use-context');
  }
  return config;
}

function loadFile(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    // As with kubectl, a broken entry matters only to the context that uses it.
    config.loadFromFile(file, { onInvalidEntry: 'filter' });
  } catch {
    // The parser's own message would quote the file, tokens and all.
    throw new SettingError(kubeSettings.kubeconfig, `names ${file}, which cannot be read as a kubeconfig`);
  }
  return config;
}

/** The namespace of the current context; in a pod, the pod's own. */
export function currentNamespace(config: KubeConfig): string {
  return config.getContextObject(config.getCurrentContext())?.namespace?.trim() || 'default';
}
