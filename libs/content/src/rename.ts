import { quote, type Source, SyncFailure } from '@freshet/api';
import { type Matcher, RE2JS } from 're2js';

/** One search takes time in proportion to the size of the pattern's program, times the length of the name. */
const MAX_PROGRAM_SIZE = 2000;
const MAX_NAME_LENGTH = 1024;
/** Those products, summed over one sync. At worst that is a few tenths of a second. */
const MAX_WORK = 10_000_000;

export type Renamer = (name: string) => string;

/** The rules in order, each as Go's Regexp.ReplaceAllString would apply it, with this share of a sync's budget. */
export function compileRenames(rules: NonNullable<Source['rename']>, share = 1): Renamer {
  const compiled = rules.map(({ from, to }) => ({ pattern: compile(from), to }));
  let budget = MAX_WORK * share;
  const charge = (work: number): void => {
    budget -= work;
    if (budget < 0)
      throw new SyncFailure(
        'TooLarge',
        'rename: the rules take too much work for these names; simplify them, or use select',
      );
  };
  return (name) =>
    compiled.reduce((current, { pattern, to }) => replaceAll(pattern, bounded(current), to, charge), name);
}

function compile(from: string): RE2JS {
  let pattern: RE2JS;
  try {
    pattern = RE2JS.compile(from);
  } catch {
    const remedy = 'correct it; RE2 has no lookaround and no backreferences';
    throw new SyncFailure('InvalidData', `rename: ${quote(from)} is not a regular expression; ${remedy}`);
  }
  if (pattern.programSize() > MAX_PROGRAM_SIZE) {
    throw new SyncFailure(
      'InvalidData',
      `rename: ${quote(from)} repeats too much; use * or + for large counts`,
    );
  }
  return pattern;
}

function replaceAll(pattern: RE2JS, name: string, to: string, charge: (work: number) => void): string {
  const matcher = pattern.matcher(name);
  let result = '';
  let lastEnd: number | undefined;
  const find = (): boolean => {
    charge(pattern.programSize() * (name.length - (lastEnd ?? 0) + 1));
    return matcher.find();
  };
  while (find()) {
    // Go ignores an empty match right after another match, so (.*) matches once and not twice.
    if (matcher.end() === lastEnd) continue;
    result = bounded(result + name.slice(lastEnd, matcher.start()) + expand(to, pattern, matcher));
    lastEnd = matcher.end();
  }
  return result + name.slice(lastEnd);
}

// As in Go, a group that does not exist or did not take part is empty, and $1x means ${1x}.
function expand(to: string, pattern: RE2JS, matcher: Matcher): string {
  return to.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_reference, bare?: string, braced?: string) => {
    const group = bare ?? braced;
    if (group === undefined) return '$';
    const named = pattern.namedGroups();
    const index = /^(0|[1-9]\d*)$/.test(group)
      ? Number(group)
      : Object.hasOwn(named, group)
        ? named[group]
        : undefined;
    return index !== undefined && index <= pattern.groupCount() ? (matcher.group(index) ?? '') : '';
  });
}

function bounded(name: string): string {
  if (name.length <= MAX_NAME_LENGTH) return name;
  throw new SyncFailure('InvalidData', `rename: ${quote(name)} is far longer than a key may be; use select`);
}
