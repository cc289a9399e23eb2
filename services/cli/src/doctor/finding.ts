import { SECOND } from '@freshet/api';
import { within } from '@freshet/runtime';

/** `unknown`: the check could not be made. */
export type Finding =
  | { result: 'ok'; message: string }
  | { result: 'warning' | 'problem' | 'unknown'; message: string; remedy: string };

export const ok = (message: string): Finding => ({ result: 'ok', message });
export const warning = (message: string, remedy: string): Finding => ({ result: 'warning', message, remedy });
export const problem = (message: string, remedy: string): Finding => ({ result: 'problem', message, remedy });
export const unknown = (message: string, remedy: string): Finding => ({ result: 'unknown', message, remedy });

/** How long one answer is waited for. */
export const TIMEOUT_MS = 5 * SECOND;

/** A way to a server, or the finding that says why there is none. */
export type Reached<T> = { value: T; failure?: undefined } | { value?: undefined; failure: Finding };

export function unlessAny(findings: Finding[], allIsWell: string): Finding[] {
  return findings.length > 0 ? findings : [ok(allIsWell)];
}

/** A check that throws or hangs costs only its own findings. */
export function attempt(
  what: string,
  remedyFor: (error: unknown) => string,
  check: () => Promise<Finding[]>,
  timeoutMs = 2 * TIMEOUT_MS,
): Promise<Finding[]> {
  return within(timeoutMs, 'the server', check()).catch((error: Error) => [
    unknown(`cannot check ${what}: ${error.message}`, remedyFor(error)),
  ]);
}
