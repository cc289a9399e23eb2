import { HOUR, MINUTE } from '@freshet/api';

const MAX_AGE_MS = HOUR;
/** So that a key which is always denied does not cost a new session at each try. */
const MIN_AGE_TO_DOUBT_MS = MINUTE;

/** Shares what `obtain` gives, and replaces it after two thirds of its life. A failure is not kept. */
export function renewing<T extends { expiration?: Date }>(
  obtain: () => Promise<T>,
): { get(): Promise<T>; doubt(): void } {
  let current: Promise<T> | undefined;
  let began = 0;
  let replaceAt = 0;

  const renew = async (): Promise<T> => {
    began = Date.now();
    replaceAt = Infinity;
    try {
      const obtained = await obtain();
      const life = (obtained.expiration?.getTime() || Infinity) - began;
      replaceAt = began + Math.min((life * 2) / 3, MAX_AGE_MS);
      return obtained;
    } catch (error) {
      replaceAt = 0;
      throw error;
    }
  };

  return {
    get: () => (current && Date.now() < replaceAt ? current : (current = renew())),
    doubt() {
      if (Number.isFinite(replaceAt)) replaceAt = Math.min(replaceAt, began + MIN_AGE_TO_DOUBT_MS);
    },
  };
}
