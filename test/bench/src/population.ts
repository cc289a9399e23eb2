import { fromVault } from '@freshet/harness/tenant';
import { writeEntry } from './floors/vault.ts';
import { cpuMilliseconds, peakMegabytes } from './resources.ts';
import { inParallel, numbered } from './stage.ts';
import { sum } from './statistics.ts';

const THREE_PROPERTIES = { select: { USER: 'username', PASSWORD: 'password', HOST: 'host' } };

export async function fillVault({ world }, count) {
  const names = numbered(count);
  await inParallel(names, (name) => writeEntry(world.vault, name));
  return names;
}

/** One SecretSync for each Vault entry. */
export function createObjects(tenant, names, more = {}) {
  return inParallel(names, (name) =>
    tenant.sync(name, { ...fromVault(`secret/${name}`, THREE_PROPERTIES), ...more }),
  );
}

/** The objects exist beforehand, as they do for the floor, and the time runs from the moment that the watcher leads. */
export async function syncNewObjects(stage, names) {
  const tenant = await stage.tenant();
  await createObjects(tenant, names);
  const services = await stage.start(['scheduler', 'syncer']);
  const programs = [...stage.world.sandbox.serverPrograms, ...services.map(({ program }) => program)];
  const cpuBefore = new Map(programs.map((program) => [program, cpuMilliseconds(program)]));
  const [watcher] = await stage.start(['watcher']);
  await stage.written(tenant, names.length);
  const ended = Date.now();

  const leading = watcher.program.log.split('\n').find((line) => line.includes('"leading"'));
  const cpuOf = (program) => (cpuMilliseconds(program) - (cpuBefore.get(program) ?? 0)) / names.length;
  const result = {
    seconds: (ended - Date.parse(JSON.parse(leading).time)) / 1000,
    megabytes: [...services, watcher].map(({ program }) => peakMegabytes(program)),
    cpu: Object.fromEntries(
      [...programs, watcher.program].map((program) => [program.name.replace(/-\d+$/, ''), cpuOf(program)]),
    ),
  };
  await stage.world.stopServices('SIGTERM');
  return { ...result, totalMegabytes: sum(result.megabytes) };
}
