import {
  abbreviate,
  type Backend,
  backendOf,
  type BackendRef,
  bookkeepingOf,
  type Demands,
  type SecretSync,
} from '@freshet/api';
import { matchesBySpelling, prefixesAbove, prefixesOf } from '@freshet/backends/specs';
import type { FiredRequest } from '@freshet/bus';
import { dueTimeOf } from './request-timing.ts';

/** For all other objects every request asks for the same, so the newest can simply replace the others. */
export function tellsRequestsApart({ spec, status }: SecretSync): boolean {
  const { kept, written } = bookkeepingOf(status);
  // Its first read may be under way, and about to show that one of several sources issues.
  const mayBeMixed = !written && spec.sources.length > 1;
  return kept !== undefined || mayBeMixed || spec.sources.some(({ generate }) => generate);
}

/** What a request that matches the object asks of its kept values. An id that belongs to some sources spares the others. */
export function demandsOf(
  fired: FiredRequest,
  sync: SecretSync | undefined,
  backend: (ref: BackendRef) => Backend | undefined,
): Demands {
  const { id, rotate } = fired.request;
  const time = dueTimeOf(fired);
  if (rotate) return { rotate: time };
  if (id === undefined || !sync || !tellsRequestsApart(sync)) return { all: time };

  const reported = sync.status?.ids ?? [];
  const owners = sync.spec.sources.filter((source) => {
    const ref = backendOf(sync, source);
    const spec = ref && backend(ref)?.spec;
    return source.key === id || (spec && matchesBySpelling(id, source, spec, reported));
  });
  const isUnderPrefix = prefixesOf(sync).some((prefix) => prefixesAbove(id).includes(prefix));
  const names = [...owners.flatMap(({ key }) => key ?? []), ...reported.filter((known) => known === id)];
  if (names.length === 0 && owners.length === 0 && !isUnderPrefix) return { all: time };
  return { ids: Object.fromEntries(names.map((name) => [abbreviate([name]), time])) };
}
