import { HOUR, MINUTE } from '@freshet/api';
import { asBackendFailure } from './backend-failure.ts';

const MAX_AGE_MS = HOUR;
/** So that a key which is always denied does not cost a new session at each try. */
const MIN_AGE_TO_DOUBT_MS = MINUTE;

export interface Renewing<T, Args extends unknown[] = []> {
  /** The same object for as long as the login is the same. The arguments are for `obtain`, if this call needs it. */
  get(...args: Args): Promise<T>;
  /** Says that it was denied something, which a new one might not be. */
  doubt(): void;
}

/** Shares the login that `obtain` gives, and replaces it after two thirds of its life. A failure is not kept. */
export function renewing<T extends { expiration?: Date }, Args extends unknown[] = []>(
  obtain: (...args: Args) => Promise<T>,
): Renewing<T, Args> {
  let current: Promise<T> | undefined;
  let began = 0;
  let replaceAt = 0;

  const renew = async (args: Args): Promise<T> => {
    began = Date.now();
    replaceAt = Infinity;
    try {
      const obtained = await obtain(...args);
      const life = (obtained.expiration?.getTime() || Infinity) - began;
      replaceAt = began + Math.min((life * 2) / 3, MAX_AGE_MS);
      return obtained;
    } catch (error) {
      replaceAt = 0;
      throw asBackendFailure(error);
    }
  };

  return {
    get: (...args) => (current && Date.now() < replaceAt ? current : (current = renew(args))),
    doubt() {
      if (Number.isFinite(replaceAt)) replaceAt = Math.min(replaceAt, began + MIN_AGE_TO_DOUBT_MS);
    },
  };
}
