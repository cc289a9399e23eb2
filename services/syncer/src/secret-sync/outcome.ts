import type {
  Deadlines,
  Demands,
  InputVersions,
  PendingRequest,
  SecretSyncStatus,
  SyncFailure,
  Trigger,
  WorkId,
} from '@freshet/api';
import type { Written } from '../target/write.ts';

export type Outcome =
  | {
      result: 'synced';
      written: Written;
      expiresAt: number | undefined;
      deadlines: Deadlines;
      ids: string[];
      sources: NonNullable<SecretSyncStatus['sources']>;
      memos: Record<string, string> | undefined;
      /** A value ends with the backend's credentials, so new ones are a reason to read. */
      followsCredentials: boolean;
      /** About what was ignored. */
      warnings: string[];
    }
  | { result: 'failed'; failure: SyncFailure };

/** One try at a sync: why it was made, on what, and what came of it. It holds no values. */
export interface Attempt {
  trigger: Trigger;
  workId: WorkId;
  /** When the request that it serves was due. */
  dueAt?: number;
  inputs: InputVersions;
  demands: Demands;
  /** Those that the work brought, and those that the status still owed. */
  requests: PendingRequest[];
  began: number;
  ended: number;
  outcome: Outcome;
}
