import { parseTemplate, TemplateError } from '@freshet/template';
import type { Fields } from '../fields.ts';
import type { Inputs } from '../inputs.ts';
import { type Texts, textsOf } from '../metadata.ts';
import type { Target } from '../resources.ts';

/** Only these are named, since any other word at the place of an error may be part of a secret. */
const WELL_KNOWN =
  /^(?:pkcs12(?:key|cert)(?:Pass)?|(?:fullP|p)emToPkcs12(?:Pass)?|pemTruststoreToPKCS12(?:Pass)?|filterPEM|filterCertChain|certSANs|jwk(?:Public|Private)KeyPem|rsaDecrypt|htpasswd|bcrypt|now|date|uuidv4|randAlphaNum|regex(?:Match|Find|ReplaceAll|Split)|mustFromJson|mustToJson|toPrettyJson|toRawJson|ternary|coalesce|empty|hasKey|get|split|append|substr|trunc|trimAll|title|int|define|template|block)\b/;

export function readTemplate(template: Fields, inputs: Inputs, namespace: string | undefined): Target {
  template.choice(
    'engineVersion',
    ['v2'],
    'Freshet has no engine whose values are bytes, as those of v1 are',
  );
  const merges = template.choice('mergePolicy', ['Replace', 'Merge']) === 'Merge';
  const copied = template.children('templateFrom').flatMap((from) => templatesFrom(from, inputs, namespace));
  const data = template.child('data');
  const own = data.entries();
  for (const [key, text] of own) checkTemplate(data, key, text);
  const templates = textsOf([...copied, ...own]);

  const metadata = template.child('metadata');
  metadata.lacks(
    'error',
    'finalizers',
    'Freshet sets no finalizers on a Secret',
    'remove it, and set them on the Secret',
  );
  return {
    type: template.text('type'),
    labels: literalsOf(metadata.child('labels')),
    annotations: literalsOf(metadata.child('annotations')),
    template: templates,
    keepSourceKeys: (templates && merges) || undefined,
  };
}

function templatesFrom(from: Fields, inputs: Inputs, namespace: string | undefined): [string, string][] {
  const remedy = 'write each key under template.data';
  from.lacks('error', 'secret', 'would put the content of a Secret into the output', remedy);
  from.lacks('error', 'literal', "makes keys when it is rendered, and Freshet's are fixed", remedy);
  if ((from.text('target') ?? 'Data').toLowerCase() !== 'data')
    from.error('target', 'Freshet renders only data', 'write labels and annotations under template.metadata');
  from.choice('valuesDecodingStrategy', ['None'], 'Freshet decodes in the template, with b64dec');
  if (!from.has('configMap')) return [];
  const configMap = from.child('configMap');
  const name = configMap.required('name');
  return configMap.children('items').map((item) => {
    item.choice('templateAs', ['Values'], "a template's keys are fixed in Freshet");
    const key = item.required('key');
    const text = inputs.copyFromConfigMap(item, namespace, name, key);
    checkTemplate(item, 'key', text);
    return [key, text];
  });
}

function literalsOf(tags: Fields): Texts | undefined {
  const entries = tags.entries();
  for (const [name] of entries.filter(([, text]) => text.includes('{{')))
    tags.error(name, 'is a template, and Freshet renders only data', 'write its value out');
  return textsOf(entries);
}

function checkTemplate(at: Fields, name: string, text: string): void {
  try {
    parseTemplate(text);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const rest = Array.from(text.split('\n')[error.line - 1] ?? '').slice(error.column - 1);
    const what = WELL_KNOWN.exec(rest.join(''))?.[0] ?? 'a function or syntax';
    const problem = `has ${what} at line ${error.line}, column ${error.column}, which Freshet's templates lack`;
    at.error(name, problem, 'rewrite it with what docs/templates.md lists');
  }
}
