export interface NatsAddress {
  servers: string[];
  user?: string;
  pass?: string;
  token?: string;
  tls?: Record<string, never>;
}

/** What NATS URLs say, as connection options. The NATS client itself ignores credentials in a URL. */
export function natsAddress(urls: readonly URL[]): NatsAddress {
  const login = urls.find(({ username }) => username);
  const user = login && decodeURIComponent(login.username);
  return {
    servers: urls.map(({ host }) => host),
    ...(login && (login.password ? { user, pass: decodeURIComponent(login.password) } : { token: user })),
    ...(urls.some(({ protocol }) => protocol === 'tls:') && { tls: {} }),
  };
}
