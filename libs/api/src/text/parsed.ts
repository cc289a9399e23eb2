/** What came of reading a user's text. A problem names its cause and its remedy. */
export type Parsed<T> = { ok: true; value: T } | { ok: false; problem: string };

export const accept = <T>(value: T): Parsed<T> => ({ ok: true, value });
export const refuse = (problem: string): Parsed<never> => ({ ok: false, problem });
