import { type Logger, pino, stdTimeFunctions } from 'pino';

export type { Logger };

/** These come from parsers and argument checks, whose messages quote their input. */
const QUOTES_ITS_INPUT = [SyntaxError, TypeError, RangeError, URIError];

/** What may be logged of an error: never its properties, and its message only where that holds no data. */
export function describeError(error: unknown): { type: string; message?: string; frames?: string[] } {
  if (!(error instanceof Error)) return { type: typeof error };
  if (!QUOTES_ITS_INPUT.some((type) => error instanceof type)) {
    return { type: error.name, message: error.message || (error as NodeJS.ErrnoException).code };
  }
  const afterMessage = (error.stack ?? '').split('\n').slice(error.message.split('\n').length);
  return { type: error.name, frames: afterMessage.map((frame) => frame.trim()) };
}

export function createLogger(service: string, level: string): Logger {
  return pino({
    level,
    base: { service },
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
    serializers: { error: describeError },
  });
}
