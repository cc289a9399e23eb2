import {
  cancelledEventData,
  cancelRequest,
  matchedEventData,
  objectEventData,
  rejectedEventData,
  requeueRequest,
} from '@freshet/api';
import { settings as cosi } from '@freshet/cosi/settings';
import { openApiSchemaOf, RESOURCES } from '@freshet/crds';
import { settings as gateway } from '@freshet/gateway/settings';
import { flagOf } from '@freshet/runtime/settings';
import { settings as scheduler } from '@freshet/scheduler/settings';
import { settings as syncer } from '@freshet/syncer/settings';
import { settings as watcher } from '@freshet/watcher/settings';
import { expect, test } from 'vitest';

const escaped = (text) => text.replaceAll(/[*|<]/g, '\\$&');
const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function typeOf(field) {
  if (field.enum) return field.enum.map((value) => `\`${value}\``).join(', ');
  if (field['x-kubernetes-int-or-string']) return 'string or number';
  if (field.items) return field.items.properties ? 'list' : `list of ${field.items.type}`;
  return field.format === 'date-time' ? 'time' : field.additionalProperties ? 'map' : field.type;
}

function rowsOf(schema, prefix = '') {
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
    [
      `\`${prefix}${name}\``,
      typeOf(field) + (schema.required?.includes(name) ? ', required' : ''),
      escaped(field.description),
    ],
    ...(field.items ? rowsOf(field.items, `${prefix}${name}[].`) : rowsOf(field, `${prefix}${name}.`)),
  ]);
}

function section(title, zodSchema, leaveOut = []) {
  const schema = openApiSchemaOf(zodSchema);
  const rows = rowsOf(schema).filter(([name]) => !leaveOut.some(([other]) => other === name));
  const note = leaveOut.length > 0 && 'It has all the fields of a SecretBackend, and these.';
  const introduction = [schema.description, note].filter(Boolean).join(' ');
  return [`## ${title}`, introduction, table(['Field', 'Type', 'Meaning'], rows)]
    .filter(Boolean)
    .join('\n\n');
}

function settingsSection() {
  const services = Object.entries({ watcher, scheduler, syncer, gateway, cosi });
  const all = new Set(services.flatMap(([, settings]) => Object.values(settings)));
  const rows = [...all].map((setting) => [
    `\`${setting.env}\`, \`${flagOf(setting)}\``,
    services
      .flatMap(([name, settings]) => (Object.values(settings).includes(setting) ? name : []))
      .join(', '),
    setting.fallback === undefined ? 'required' : setting.fallback && `\`${setting.fallback}\``,
    escaped(setting.description),
  ]);
  const introduction =
    'Each is an environment variable and a flag, and the flag wins. A wrong one stops the service with exit code 2. `freshet all` takes those of the watcher, the scheduler and the syncer.';
  return `## Settings\n\n${introduction}\n\n${table(['Setting', 'Services', 'Default', 'Meaning'], rows)}`;
}

test('docs/reference/fields.md says what the schemas say; `npm run docs` rewrites it', async () => {
  const backendRows = rowsOf(openApiSchemaOf(RESOURCES.find(({ kind }) => kind === 'SecretBackend').schema));
  const page = [
    '# Fields and settings',
    '<!-- Generated from the schemas by `npm run docs`. -->',
    'Every field, as `kubectl explain` and `--help` also give it. [Resources](resources.md) and [messages](messages.md) explain how they work together.',
    ...RESOURCES.map(({ kind, schema }) =>
      section(kind, schema, kind === 'ClusterSecretBackend' ? backendRows : []),
    ),
    section('Requeue request', requeueRequest),
    section('Cancel request', cancelRequest),
    section('Data of an event about an object', objectEventData),
    section('Data of a matched event', matchedEventData),
    section('Data of a cancelled event', cancelledEventData),
    section('Data of a rejected event', rejectedEventData),
    settingsSection(),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../../docs/reference/fields.md');
});
