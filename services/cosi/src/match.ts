import { matchesLabels, type ObjectMeta, parseSelector, type RequeueTarget } from '@freshet/api';
import type { Grant } from './versions/grant.ts';

interface Candidate {
  metadata: ObjectMeta;
  grant: Pick<Grant, 'accountId' | 'bucketIds'>;
}

export function matching<T extends Candidate>(target: RequeueTarget, candidates: readonly T[]): T[] {
  if (!concernsAccesses(target)) return [];
  const { namespace, name, id, selector } = target;
  const requirements = selector === undefined ? undefined : parseSelector(selector);
  return candidates.filter(({ metadata, grant }) => {
    if (namespace !== undefined && namespace !== metadata.namespace) return false;
    if (id !== undefined) return id === grant.accountId || grant.bucketIds.includes(id);
    if (requirements) return requirements.ok && matchesLabels(requirements.value, metadata.labels);
    return name === metadata.name;
  });
}

export function concernsAccesses({ kind = 'BucketAccess' }: RequeueTarget): boolean {
  return /^bucketaccess(es)?$/i.test(kind);
}
