import type { Demands } from '../resources/kept-status.ts';

const latest = (a = 0, b = 0): number | undefined => Math.max(a, b) || undefined;

export function uniteDemands(a: Demands = {}, b: Demands = {}): Demands {
  const ids = { ...a.ids };
  for (const [id, time] of Object.entries(b.ids ?? {})) ids[id] = Math.max(ids[id] ?? 0, time);
  return { all: latest(a.all, b.all), rotate: latest(a.rotate, b.rotate), ids };
}

export function newestDemand({ all = 0, rotate = 0, ids = {} }: Demands): number {
  return Math.max(all, rotate, ...Object.values(ids));
}
