import { Problem } from './errors.ts';
import { MAX_STEPS } from './limits.ts';

const COPIED_BYTES_PER_STEP = 64;
const SCANNED_BYTES_PER_STEP = 16;

/** The work that renders may still do. It counts steps, not time, so a template fails always or never. */
export class Budget {
  #stepsLeft = MAX_STEPS;

  spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft >= 0) return;
    throw new Problem('the templates take too much work; loop less, or handle large values fewer times');
  }

  /** For bytes that native code copies or compares. */
  spendOnCopy(bytes: number): void {
    this.spend(bytes / COPIED_BYTES_PER_STEP);
  }

  /** For bytes that are looked at one by one. */
  spendOnScan(bytes: number): void {
    this.spend(bytes / SCANNED_BYTES_PER_STEP);
  }
}
