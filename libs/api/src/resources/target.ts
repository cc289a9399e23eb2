import * as z from 'zod';
import { cel, objectName, secretKeyMap } from './fields.ts';

const QUALIFIED_KEYS: [string, string] = [
  `self.all(key, key.matches('^([-A-Za-z0-9.]+/)?[-A-Za-z0-9_.]+$'))`,
  "keys take letters, digits, '-', '_' and '.', after an optional prefix such as example.org/",
];

const targetFields = z.object({
  name: objectName.optional().describe("The name of the Secret. Defaults to the SecretSync's."),
  type: z
    .string()
    .min(1)
    .max(253)
    .meta(
      cel([
        `self == 'Opaque' || !(self.lowerAscii() in ['opaque', 'generic', 'tls', 'docker-registry', 'dockerconfigjson', 'basic-auth', 'ssh-auth'])`,
        'write the type in full, such as Opaque, kubernetes.io/tls or kubernetes.io/dockerconfigjson',
      ]),
    )
    .optional()
    .describe(
      "The Secret's type. Defaults to that of a lone Secret source, if the keys which that type requires are kept, and else to Opaque.",
    ),
  mode: z
    .enum(['Own', 'Orphan', 'Merge'])
    .optional()
    .describe(
      "Own, the default: the Secret is deleted with the SecretSync. Orphan: it is left behind. Merge: write only our keys, into someone else's Secret whose freshet.dev/allow-write annotation names this SecretSync.",
    ),
  template: secretKeyMap('template', z.string().max(65_536))
    .optional()
    .describe(
      "Maps each key of the Secret to a Go template, which sees the sources' keys. The Secret then holds only these keys.",
    ),
  keepSourceKeys: z.boolean().optional().describe("With a template, store the sources' keys as well."),
  labels: z
    .record(z.string(), z.string().max(63))
    .meta({
      maxProperties: 64,
      ...cel(QUALIFIED_KEYS, [
        `self.all(key, self[key].matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$'))`,
        "label values take letters, digits, '-', '_' and '.', and begin and end with a letter or digit",
      ]),
    })
    .optional()
    .describe('Labels for the Secret. None are copied from the SecretSync or from a source.'),
  annotations: z
    .record(z.string(), z.string())
    .meta({ maxProperties: 64, ...cel(QUALIFIED_KEYS) })
    .optional()
    .describe('Annotations for the Secret. None are copied from the SecretSync or from a source.'),
});

// These would be taken for keys, and replace all of the Secret's data.
export const target = targetFields.meta(
  cel([
    `!has(self.template) || !('engineVersion' in self.template || 'mergePolicy' in self.template || ('type' in self.template && self.template['type'].startsWith('kubernetes.io/')))`,
    "template maps the Secret's keys straight to templates; use target.type and target.keepSourceKeys, and no engineVersion",
  ]),
);
