import {
  annotationOf,
  ANNOTATIONS,
  bookkeepingOf,
  formatTime,
  lastWriteTo,
  secretFacts,
  targetVersion,
} from '@freshet/api';
import type { KubeClient } from '@freshet/kube';
import type { Snapshot } from '../secret-sync/snapshot.ts';
import { ownedPartOf } from './manifest.ts';
import { apply } from './operations.ts';

/** Applies our part of the target again, with a new expiry. One that has drifted is left to its repair. */
export async function extendExpiry(
  kube: KubeClient,
  { sync, target }: Snapshot,
  expiresAt: number | undefined,
): Promise<void> {
  const manifest = target && ownedPartOf(sync, target);
  if (!manifest || expiresAt === undefined) return;
  const { annotations } = manifest.metadata;
  const names = [ANNOTATIONS.expiresAt, annotationOf(sync.metadata.name, ANNOTATIONS.expiresAt)];
  const name = names.find((candidate) => Object.hasOwn(annotations, candidate));
  const { seen } = bookkeepingOf(sync.status);
  const isAsWritten =
    lastWriteTo(sync) !== undefined && seen?.target === targetVersion(sync, secretFacts(target.metadata));
  if (!name || !isAsWritten || annotations[name] === formatTime(expiresAt)) return;

  annotations[name] = formatTime(expiresAt);
  await apply(kube, sync, manifest, target);
}
