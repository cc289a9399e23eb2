import { readFileSync } from 'node:fs';
import { sum } from './statistics.ts';

/** The highest resident memory that a program has had, in MB. */
export function peakMegabytes({ pid }) {
  return (Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 1024) / 1e6;
}

/** The processor time that a program has used, in milliseconds. */
export function cpuMilliseconds({ pid }) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

/** How many requests for objects the API server has answered, by its own count. Watches are left out. */
export async function apiRequests(kube) {
  const page = await kube.send('GET', '/metrics', { accept: 'text/plain' });
  const series = [...page.matchAll(/^apiserver_request_total\{(?<labels>.*)\} (?<count>\S+)$/gm)]
    .map(({ groups }) => groups)
    .filter(({ labels }) => /\bresource="\w/.test(labels) && !labels.includes('verb="WATCH"'));
  if (series.length === 0) throw new Error('The API server does not report apiserver_request_total');
  return sum(series.map(({ count }) => Number(count)));
}
