import { accept, nextTimeOf, type Parsed, parseDuration, type RestartWindow } from '@freshet/api';

/** The first time from now on at which the window is open. */
export function nextOpening(window: RestartWindow, now: number): Parsed<number> {
  const length = parseDuration(window.duration);
  if (!length.ok) return length;
  // The first start after this time is that of the window that is open now, or else of the next.
  const start = nextTimeOf(window, Math.max(now - length.value, 0));
  return start.ok ? accept(Math.max(start.value, now)) : start;
}
