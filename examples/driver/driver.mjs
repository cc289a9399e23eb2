// A complete driver. It serves an access key that it rotates on a schedule, and tells Freshet each time in advance,
// so nothing has to poll it.
//
//   FRESHET_NATS_URL=nats://127.0.0.1:4222 node driver.mjs
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'freshet/client';

const {
  FRESHET_NATS_URL,
  DRIVER_TOKEN,
  HOST = '127.0.0.1',
  PORT = '8090',
  ROTATE_SECONDS = '60',
} = process.env;
const ACCOUNT = 'account-42';
const period = Number(ROTATE_SECONDS) * 1000;

// A real driver would ask its store. What matters is that a read at or after the announced time gives the new key.
let key = { epoch: -1, secret: '' };
function currentKey() {
  const epoch = Math.floor(Date.now() / period);
  if (key.epoch !== epoch) key = { epoch, secret: randomBytes(16).toString('hex') };
  return key;
}

const server = createServer((request, response) => {
  const query = new URL(request.url, 'http://driver').searchParams;
  if (DRIVER_TOKEN && request.headers.authorization !== `Bearer ${DRIVER_TOKEN}`)
    return void response.writeHead(401).end();
  if (query.get('key') !== 'photos') return void response.writeHead(404).end();
  const { epoch, secret } = currentKey();
  // The id ties the SecretSync to the account, so that a requeue needs no Kubernetes name.
  const reply = { data: { accessKeyId: `key-${epoch}`, secretAccessKey: secret }, ids: [ACCOUNT] };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
});
await once(server.listen(Number(PORT), HOST), 'listening');
console.log(`Serving on http://${HOST}:${server.address().port}`);

const freshet = await connect(FRESHET_NATS_URL);
for (let at = (currentKey().epoch + 1) * period; ; at += period) {
  // With this key, a restart of the driver does not announce the same rotation twice.
  const options = { idempotencyKey: `${ACCOUNT}-${at}`, timeoutMs: Infinity };
  await freshet.requeue({ id: ACCOUNT, at: new Date(at), reason: 'key rotation' }, options);
  console.log(`The next rotation is at ${new Date(at).toISOString()}`);
  await new Promise((resolve) => setTimeout(resolve, at - Date.now()));
}
