import { sleep } from '@freshet/runtime';

/** Polls until the probe gives something truthy, and returns that. A probe that throws has not succeeded yet. */
export async function until<T>(
  what: string,
  probe: () => T | Promise<T>,
  timeoutMs = 15_000,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = performance.now() + timeoutMs;
  for (let lastError = ''; ; await sleep(25)) {
    try {
      const value = await probe();
      if (value) return value as Exclude<NonNullable<T>, false>;
      lastError = '';
    } catch (error) {
      lastError = ` (${(error as Error).message})`;
    }
    if (performance.now() > deadline)
      throw new Error(`Not within ${timeoutMs / 1000} s: ${what}${lastError}`);
  }
}
