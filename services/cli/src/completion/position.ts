import type { Argument, Command, Option } from 'commander';

/** Where in a command line the cursor is. */
export interface Position {
  command: Command;
  /** What the word at the cursor is. Undefined if nothing may stand there. */
  expects: Option | Argument | 'command' | 'flag' | undefined;
  /** As much of it as has been typed. */
  typed: string;
  /** The values of the flags before it, by their attribute names. */
  given: Record<string, string>;
}

/** The last word is the one at the cursor. Commander's own parser would exit on a line that is not complete. */
export function positionIn(program: Command, words: readonly string[]): Position {
  let command = program;
  let awaited: Option | undefined;
  let operands = 0;
  const given: Record<string, string> = {};
  const takingValue = (flag: string): Option | undefined =>
    command.options.find(({ long, short, required }) => required && (flag === long || flag === short));

  const split = words.flatMap((word) => /^(-[^=]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const typed = split.pop() ?? '';
  for (const word of split) {
    const subcommand = command.commands.find((each) => each.name() === word);
    if (awaited) {
      given[awaited.attributeName()] = word;
      awaited = undefined;
    } else if (word.startsWith('-')) awaited = takingValue(word);
    else if (subcommand) command = subcommand;
    else if (command !== program || word !== 'help') operands++;
  }

  const position = { command, typed, given };
  if (awaited) return { ...position, expects: awaited };
  if (typed.startsWith('-')) return { ...position, expects: 'flag' };
  if (command === program) return { ...position, expects: operands === 0 ? 'command' : undefined };
  const { registeredArguments } = command;
  return {
    ...position,
    expects: registeredArguments[operands] ?? registeredArguments.find(({ variadic }) => variadic),
  };
}
