const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Escapes whatever a terminal would act on or hide. */
export function printable(text: string): string {
  return text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** A user's text inside a message: quoted, bounded and printable. Never pass a secret value. */
export function quote(text: string): string {
  const shown = text.length > 100 ? `${text.slice(0, 100)}…` : text;
  return printable(JSON.stringify(shown));
}

export function quoteAll(texts: readonly string[]): string {
  const shown = texts.slice(0, 10).map(quote).join(', ');
  return texts.length > 10 ? `${shown} and ${texts.length - 10} more` : shown;
}
