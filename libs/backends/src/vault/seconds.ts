import { type Json, LATEST_TIME, SECOND } from '@freshet/api';

/** Vault gives lifetimes in seconds, and 0 for none. */
export function after(start: number, seconds: Json | undefined): number | undefined {
  const ms = Math.floor(Number(seconds?.text) * SECOND);
  return ms > 0 ? Math.min(start + ms, LATEST_TIME) : undefined;
}
