// Checks the Go client, and runs its tests against a Freshet whose NATS has the users of deploy/nats.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { CORE, ROOT, World } from '@freshet/harness/world';
import { locateGo, ProcessGroup } from '@freshet/sandbox';

const USERS = ['freshet', 'producer', 'subscriber', 'controller', 'listener'];
const cwd = `${ROOT}libs/client-go`;
const go = await locateGo(console.error);

async function runGo(args, env = {}) {
  console.log(`go ${args.join(' ')}`);
  const group = new ProcessGroup();
  const code = await group.adopt(spawn(go, args, { cwd, stdio: 'inherit', env: { ...process.env, ...env } }));
  await group.close();
  return code === 0;
}

function isFormatted() {
  const files = execFileSync(go, ['run', 'cmd/gofmt', '-l', '.'], { cwd, encoding: 'utf8' });
  if (files) console.error(`Run gofmt -w on these files of libs/client-go:\n${files}`);
  return !files;
}

async function passesTests(flags) {
  const password = randomUUID();
  const login = { FRESHET_NATS_USER: 'freshet', FRESHET_NATS_PASSWORD: password };
  const env = Object.fromEntries(
    USERS.map((user) => [`NATS_${user.toUpperCase()}_PASSWORD`, `'${password}'`]),
  );
  const world = await World.start(
    { nats: { args: ['--config', `${ROOT}deploy/nats/permissions.conf`], env } },
    login,
  );
  try {
    await world.startServices(CORE, login);
    // The tests mostly wait, so more run side by side than there are cores.
    return await runGo(['test', '-count=1', '-parallel=8', './...', ...flags], {
      TEST_KUBECONFIG: world.sandbox.env.KUBECONFIG,
      TEST_NATS_URL: world.servers.nats.url,
      TEST_NATS_PASSWORD: password,
      TEST_NATS_SERVER: world.sandbox.programs['nats-server'],
    });
  } finally {
    await world.close();
  }
}

const passes = isFormatted() && (await runGo(['vet', './...'])) && (await passesTests(process.argv.slice(2)));
process.exitCode = passes ? 0 : 1;
