import { readFileSync } from 'node:fs';
import { asyncApiDocument, messageSchemas } from '@freshet/api';
import { expect, test } from 'vitest';

const { version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'));
const files = [
  ...Object.entries(messageSchemas()).map(([name, schema]) => ({
    name: `${name}.schema.json`,
    document: schema,
  })),
  { name: 'asyncapi.json', document: asyncApiDocument(version) },
];

test.for(files)(
  '$name in docs/schemas says what the source says; `npm run docs` rewrites it',
  async ({ name, document }) => {
    await expect(`${JSON.stringify(document, null, 2)}\n`).toMatchFileSnapshot(
      `../../../docs/schemas/${name}`,
    );
  },
);
