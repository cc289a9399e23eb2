import { errorAt, quoteSource } from '../errors.ts';

const NAME = '[\\p{L}\\p{Nd}_]';
const SPACES = ' \t\r\n';
const SPACE = /[ \t\r\n]*/y;
const CLOSE = /\}\}|[ \t\r\n]-\}\}/y;
const OPEN = /\{\{(?:-[ \t\r\n])?/y;

const PATTERNS = [
  ['symbol', /:=|[=|(),]/y],
  ['string', /"(?:[^"\\\n]|\\[^\n])*"|`[^`]*`/y],
  ['character', /'(?:[^'\\\n]|\\[^\n])*'/y],
  ['number', /[-+]?\.?\d(?:[eEpP][-+]|[\w.])*/y],
  ['field', new RegExp(`\\.${NAME}+`, 'uy')],
  ['dot', /\./y],
  ['variable', new RegExp(`\\$${NAME}*`, 'uy')],
  ['word', new RegExp(`${NAME}+`, 'uy')],
] as const;

export interface Token {
  readonly kind: (typeof PATTERNS)[number][0] | 'text' | 'open' | 'close' | 'end';
  readonly text: string;
  readonly at: number;
}

/** Comments and what trim markers remove leave no token. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;
  while (at < source.length) {
    const found = source.indexOf('{{', at);
    const start = found < 0 ? source.length : found;
    const opener = matchAt(OPEN, source, start);
    let end = start;
    while (opener.includes('-') && end > at && SPACES.includes(source.charAt(end - 1))) end--;
    if (end > at) tokens.push({ kind: 'text', text: source.slice(at, end), at });
    if (found < 0) break;
    const inside = start + opener.length;
    at = source.startsWith('/*', inside)
      ? skipComment(source, inside)
      : readAction(source, start, inside, tokens);
    const closer = matchAt(CLOSE, source, at);
    at += closer.length;
    if (closer.includes('-')) at += matchAt(SPACE, source, at).length;
  }
  return tokens;
}

function matchAt(pattern: RegExp, source: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0] ?? '';
}

/** Returns where the closing delimiter begins. */
function skipComment(source: string, start: number): number {
  const end = source.indexOf('*/', start + 2);
  if (end >= 0 && matchAt(CLOSE, source, end + 2)) return end + 2;
  throw errorAt(source, start, 'the comment is not closed; end it with */}} or */ -}}');
}

/** Returns where the closing delimiter begins. */
function readAction(source: string, start: number, inside: number, tokens: Token[]): number {
  tokens.push({ kind: 'open', text: '{{', at: start });
  let at = inside;
  while (!matchAt(CLOSE, source, at)) {
    if (at >= source.length) throw errorAt(source, start, 'the action is not closed; end it with }}');
    if (SPACES.includes(source.charAt(at))) {
      at++;
    } else {
      const token = readToken(source, at);
      tokens.push(token);
      at += token.text.length;
    }
  }
  tokens.push({ kind: 'close', text: '}}', at });
  return at;
}

function readToken(source: string, at: number): Token {
  for (const [kind, pattern] of PATTERNS) {
    const text = matchAt(pattern, source, at);
    if (text) return { kind, text, at };
  }
  const character = String.fromCodePoint(source.codePointAt(at) ?? 0);
  if ('"\'`'.includes(character))
    throw errorAt(source, at, `the quote is not closed; end it with ${character}`);
  const remedy =
    character === '-' ? 'read a key with a dash as index . "my-key"' : 'remove it, or put it in quotes';
  throw errorAt(source, at, `unexpected ${quoteSource(character)}; ${remedy}`);
}
