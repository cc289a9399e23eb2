import { accept, type Parsed, refuse } from './parsed.ts';
import { quote } from './quote.ts';

export type Labels = Readonly<Record<string, string>>;

export interface Requirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';
  values?: readonly string[];
}

/** As it is written in a resource. */
export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: readonly Requirement[];
}

const WORD = String.raw`[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?`;
const KEY = String.raw`((?:[a-z0-9][a-z0-9.-]{0,252}/)?${WORD})`;
const VALUE = new RegExp(`^(?:${WORD})?$`);

const FORMS: [RegExp, Requirement['operator']][] = [
  [new RegExp(`^${KEY}$`), 'Exists'],
  [new RegExp(`^! ?${KEY}$`), 'DoesNotExist'],
  [new RegExp(`^${KEY} ?==?([^,]*)$`), 'In'],
  [new RegExp(`^${KEY} ?!=([^,]*)$`), 'NotIn'],
  [new RegExp(`^${KEY} in ?\\((.*)\\)$`), 'In'],
  [new RegExp(`^${KEY} notin ?\\((.*)\\)$`), 'NotIn'],
  [new RegExp(`^${KEY} ?> ?(\\d+)$`), 'Gt'],
  [new RegExp(`^${KEY} ?< ?(\\d+)$`), 'Lt'],
];

/** Reads a label selector in kubectl's syntax. The empty one, which matches everything, is refused. */
export function parseSelector(text: string): Parsed<Requirement[]> {
  const requirements: Requirement[] = [];
  for (const term of splitTerms(text.replace(/\s+/g, ' '))) {
    const requirement = parseRequirement(term.trim());
    if (!requirement) {
      return refuse(
        `${quote(text)} is not a label selector; write it like "app=shop,tier in (web,db),!test"`,
      );
    }
    requirements.push(requirement);
  }
  return accept(requirements);
}

function splitTerms(text: string): string[] {
  const terms: string[] = [];
  let open = false;
  for (const piece of text.split(',')) {
    terms.push(open ? `${terms.pop()},${piece}` : piece);
    open = (open || piece.includes('(')) && !piece.includes(')');
  }
  return terms;
}

function parseRequirement(term: string): Requirement | undefined {
  for (const [form, operator] of FORMS) {
    const [, key, list] = form.exec(term) ?? [];
    if (key === undefined) continue;
    const values = list?.split(',').map((value) => value.trim()) ?? [];
    return values.every((value) => VALUE.test(value)) ? { key, operator, values } : undefined;
  }
  return undefined;
}

export function matchesSelector(
  { matchLabels = {}, matchExpressions = [] }: LabelSelector,
  labels: Labels | undefined,
): boolean {
  const equalities = Object.entries(matchLabels).map(([key, value]): Requirement => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return matchesLabels([...equalities, ...matchExpressions], labels);
}

export function matchesLabels(requirements: readonly Requirement[], labels: Labels = {}): boolean {
  return requirements.every(({ key, operator, values = [] }) => {
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    if (value === undefined) return operator === 'NotIn' || operator === 'DoesNotExist';
    const number = /^\d+$/.test(value) ? Number(value) : NaN;
    switch (operator) {
      case 'In':
        return values.includes(value);
      case 'NotIn':
        return !values.includes(value);
      case 'Exists':
        return true;
      case 'DoesNotExist':
        return false;
      case 'Gt':
        return number > Number(values[0]);
      case 'Lt':
        return number < Number(values[0]);
    }
  });
}
