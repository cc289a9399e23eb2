import { randomInt } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { startVitest } from 'vitest/node';

const TOPOLOGIES = ['single', 'replicated'];
const PROCESSES = ['separate', 'combined'];
const USAGE = `npm run soak -- [--duration 20m] [--seed TEXT] [--topology ${TOPOLOGIES.join('|')}] [--processes ${PROCESSES.join('|')}] [--without FAULT]...`;
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000 };

function refuse(problem) {
  console.error(`${problem}\nUsage: ${USAGE}`);
  process.exit(2);
}

function readFlags() {
  const options = {
    duration: { type: 'string', default: '20m' },
    seed: { type: 'string', default: String(randomInt(1e6)) },
    topology: { type: 'string' },
    processes: { type: 'string' },
    without: { type: 'string', multiple: true, default: [] },
  };
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    return refuse(error.message);
  }
}

const { duration, seed, topology, processes, without } = readFlags();
if (!/^(\d+(\.\d+)?[smh])+$/.test(duration)) refuse('--duration must be like 90s, 20m or 1h30m');
if (topology && !TOPOLOGIES.includes(topology)) refuse(`--topology must be ${TOPOLOGIES.join(' or ')}`);
if (processes && !PROCESSES.includes(processes)) refuse(`--processes must be ${PROCESSES.join(' or ')}`);
const durationMs = [...duration.matchAll(/([\d.]+)(.)/g)].reduce(
  (sum, [, count, unit]) => sum + count * UNIT_MS[unit],
  0,
);

const setups = (topology ? [topology] : TOPOLOGIES).map((each) => ({
  topology: each,
  processes: processes ?? 'separate',
}));
if (!topology && !processes) setups.push({ topology: 'single', processes: 'combined' });

// Vitest runs it because Node 20 cannot load the harness's TypeScript. It sets the exit code.
const root = fileURLToPath(new URL('.', import.meta.url));
const projects = setups.map((setup) => ({
  test: {
    name: `${setup.topology}-${setup.processes}`,
    root,
    include: ['src/soak/soak.ts'],
    hookTimeout: 120_000,
    disableConsoleIntercept: true,
    provide: { soak: { ...setup, seed, durationMs, without } },
  },
}));
console.log(`Seed ${seed}, for ${duration}`);
await (
  await startVitest('test', [], {
    root,
    watch: false,
    projects,
    // By default Vitest would run only as many setups at once as there are spare cores.
    maxWorkers: setups.length,
    reporters: [['default', { summary: false }]],
  })
).close();
