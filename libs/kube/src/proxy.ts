import { type buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { transportErrorOf } from './exchange.ts';

/** Connects through the `proxy-url` of a kubeconfig. */
export function proxyAgent(url: string, options: Omit<ProxyAgent.Options, 'uri'>): Dispatcher {
  // undici always leaves the lookup to a SOCKS proxy, and does not know the scheme that asks for that.
  const uri = url.replace(/^socks5h:/, 'socks5:');
  // undici would also send a SOCKS proxy the login as the URL spells it.
  const { username, password } = new URL(uri);
  const login = { username: decodeURIComponent(username), password: decodeURIComponent(password) };
  return new ProxyAgent({ ...options, ...login, uri, proxyTunnel: false, factory: poolThroughProxy });
}

// If the proxy hangs up on a CONNECT, undici tries again without a pause or an end, unless the error has another code.
function poolThroughProxy(origin: string | URL, options: object): Dispatcher {
  const { connect } = options as { connect: buildConnector.connector };
  return new Pool(origin, {
    ...options,
    connect: (target, done) =>
      connect(target, (error, socket) => (error ? done(transportErrorOf(error), null) : done(null, socket))),
  });
}
