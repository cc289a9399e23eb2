/** What INFO says, by field. Hosted services disable CONFIG, and INFO has all that matters. */
export type RedisInfo = Partial<Record<string, string>>;

export function parseInfo(reply: string): RedisInfo {
  return Object.fromEntries(
    [...reply.matchAll(/^(\w+):(.*)$/gm)].map(([, field = '', text]) => [field, text]),
  );
}

/** `standalone`, `sentinel` or `cluster`. Valkey has its own name for the field. */
export function modeOf(info: RedisInfo): string | undefined {
  return info['redis_mode'] ?? info['server_mode'];
}
