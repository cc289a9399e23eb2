import type { Deadlines, SyncFailure } from '@freshet/api';
import type { Contribution } from '../sources/read.ts';
import type { Written } from '../target/write.ts';

/** What is known of a source's read, without its values. */
export type SourceRead = Pick<Contribution, 'source' | 'version' | 'ids' | 'issued' | 'isUnkept'>;

export interface Synced {
  result: 'synced';
  written: Written;
  expiresAt: number | undefined;
  deadlines: Deadlines;
  reads: SourceRead[];
  memos: Record<string, string> | undefined;
  /** A value ends with the backend's credentials, so new ones are a reason to read. */
  followsCredentials: boolean;
  /** About what was ignored. */
  warnings: string[];
}

export type Outcome = Synced | { result: 'failed'; failure: SyncFailure };
