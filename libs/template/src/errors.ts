/** Its message may quote the template, but never data, nor the type or size of any. */
export class TemplateError extends Error {
  override readonly name = 'TemplateError';
  readonly line: number;
  readonly column: number;
  /** The key that was not found, if the template spells it out. */
  readonly missingKey: string | undefined;

  constructor(line: number, column: number, problem: string, missingKey?: string) {
    super(`line ${line}, column ${column}: ${problem}`);
    this.line = line;
    this.column = column;
    this.missingKey = missingKey;
  }
}

/** Thrown by code that does not know where in the template it runs. `located` adds the place. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly missingKey?: string,
  ) {
    super(message);
  }
}

export function errorAt(source: string, offset: number, problem: string, missingKey?: string): TemplateError {
  const lines = source.slice(0, offset).split('\n');
  return new TemplateError(lines.length, Array.from(lines.at(-1) ?? '').length + 1, problem, missingKey);
}

export function located<T>(source: string, offset: number, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Problem ? errorAt(source, offset, error.message, error.missingKey) : error;
  }
}

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** A piece of the template inside a message: quoted, bounded and printable. Never pass data. */
export function quoteSource(text: string): string {
  const shown = JSON.stringify(text.length > 100 ? `${text.slice(0, 100)}…` : text);
  return shown.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
