import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { until } from '@freshet/sandbox';
import { EXECUTABLE } from './world.ts';

/** Parsers quote about ten characters. As a multiple of three, a piece has the same base64 wherever it is aligned. */
const PIECE = 9;

/** It looks different in every encoding, and is still good as a token. */
export const plantedValue = () =>
  [0, 1, 2].map(() => randomBytes(3).toString('hex')).join('"/') + `?> ${randomBytes(3).toString('hex')}`;

const hexPairs = (bytes) => bytes.toString('hex').match(/../g);

const ENCODINGS = {
  plain: (bytes) => bytes.toString(),
  base64: (bytes) => bytes.toString('base64'),
  base64url: (bytes) => bytes.toString('base64url'),
  hex: (bytes) => bytes.toString('hex'),
  'upper-case hex': (bytes) => bytes.toString('hex').toUpperCase(),
  'spaced hex': (bytes) => hexPairs(bytes).join(' '),
  URL: (bytes) => encodeURIComponent(bytes.toString()),
  form: (bytes) => new URLSearchParams({ '': bytes.toString() }).toString().slice(1),
  JSON: (bytes) => JSON.stringify(bytes.toString()).slice(1, -1),
  'JSON in JSON': (bytes) => JSON.stringify(ENCODINGS.JSON(bytes)).slice(1, -1),
  'byte array': (bytes) => bytes.join(','),
  'spaced byte array': (bytes) => bytes.join(', '),
  "Go's byte array": (bytes) => bytes.join(' '),
};

/** The ways in which the text holds a piece of the value, or a hash of it. */
export function tracesOf(value, text) {
  const bytes = Buffer.from(value);
  const pieces = Array.from({ length: bytes.length - PIECE + 1 }, (_, at) => bytes.subarray(at, at + PIECE));
  const encoded = Object.entries(ENCODINGS).map(([name, encode]) => [name, pieces.map(encode)]);
  const hashed = ['md5', 'sha1', 'sha256', 'sha512'].map((hash) => [
    hash,
    [value, bytes.toString('base64'), JSON.stringify(value)]
      .map((input) => createHash(hash).update(input).digest().subarray(0, PIECE))
      .flatMap((digest) => ['hex', 'base64', 'base64url'].map((encoding) => digest.toString(encoding))),
  ]);
  return [...encoded, ...hashed].flatMap(([name, forms]) =>
    forms.some((form) => text.includes(form)) ? [name] : [],
  );
}

export function filesUnder(folder, names = /./) {
  const read = ({ parentPath, name }) => {
    try {
      return readFileSync(`${parentPath}/${name}`, 'latin1');
    } catch (error) {
      // The servers go on writing and removing files.
      if (error.code === 'ENOENT') return '';
      throw error;
    }
  };
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.flatMap((entry) => (entry.isFile() && names.test(entry.name) ? read(entry) : [])).join('\n');
}

/** Starts to record. The result gives the text of every place that a value must stay out of, once `last` is in the events. */
export function watchForLeaks(world) {
  const traffic = [];
  const tap = world.bus.connection.subscribe('>', {
    callback: (_error, message) =>
      traffic.push(message.subject, message.headers?.toString(), message.string()),
  });
  const since = new Date().toISOString();

  return async ({ namespace, name }) => {
    const { group, env } = world.sandbox;
    const events = await group.start({
      name: `events-${namespace}`,
      file: process.execPath,
      args: [EXECUTABLE, 'events', '--since', since],
      env,
    });
    const commands = [
      ['status', '-A'],
      ['status', '-A', '--json'],
      ['schedule', '-A', '--json'],
      ['tree', name, '-n', namespace],
    ];
    const outputs = await Promise.all(commands.map((args) => world.freshet(args)));
    await until('the events are replayed', () => events.log.includes(name));
    await events.stop();
    tap.unsubscribe();

    const metrics = world.running().map(async ({ url }) => (await fetch(`${url}/metrics`)).text());
    const listed = async (path) => JSON.stringify(await world.kube.call('GET', path));
    return {
      logs: world.services.map(({ program }) => program.log).join('\n'),
      'NATS traffic': traffic.join('\n'),
      'NATS streams': filesUnder(group.file('nats')),
      Redis: filesUnder(group.file('redis')),
      metrics: (await Promise.all(metrics)).join('\n'),
      'Kubernetes Events': await listed('/api/v1/events'),
      statuses: await listed('/apis/freshet.dev/v1/secretsyncs'),
      'freshet events': events.log,
      'other commands': outputs.map(({ stdout, stderr }) => stdout + stderr).join('\n'),
    };
  };
}
