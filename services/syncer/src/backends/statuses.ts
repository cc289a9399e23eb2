import { type Backend, compareVersions, formatTime, HOUR, keyOf, readyOf, SECOND } from '@freshet/api';
import { backendResourceOf, hasCode, type KubeClient } from '@freshet/kube';
import { type Logger, Recent, sleep } from '@freshet/runtime';
import { type Readiness, readinessAfter } from './ready.ts';

/** A backend that comes and goes costs at most one write in this time. */
const BETWEEN_WRITES_MS = SECOND;
const LONGEST_WAIT_MS = 60 * SECOND;

interface Entry {
  /** The newest version that this syncer has seen or written. */
  backend: Backend;
  wanted?: Readiness;
  isWriting?: boolean;
}

/** Writes each backend's Ready condition when it changes. No sync waits for that, and a write that is refused is not owed. */
export class BackendStatuses {
  readonly #byUid = new Recent<Entry>(HOUR);
  #hasWarned = false;

  constructor(
    private readonly kube: KubeClient,
    private readonly log: Logger,
  ) {}

  observe(backend: Backend, error: unknown): void {
    const { uid, generation } = backend.metadata;
    const entry = this.#byUid.get(uid) ?? this.#byUid.set(uid, { backend });
    remember(entry, backend);
    const readiness =
      generation === entry.backend.metadata.generation && readinessAfter(entry.backend, error);
    if (!readiness) return;
    entry.wanted = readiness;
    if (!entry.isWriting) void this.#flush(entry);
  }

  async #flush(entry: Entry): Promise<void> {
    entry.isWriting = true;
    let failures = 0;
    while (entry.wanted && !shows(entry.backend, entry.wanted)) {
      try {
        await this.#write(entry, entry.wanted);
        failures = 0;
        await sleep(BETWEEN_WRITES_MS);
      } catch (error) {
        if (hasCode(error, 400, 403, 404, 422)) {
          this.#warnOnce(entry.backend, error);
          entry.wanted = undefined;
          await sleep(LONGEST_WAIT_MS);
        } else {
          // The next read, which would bring another write, may be hours away.
          this.log.debug(
            { backend: keyOf(entry.backend.metadata), err: error },
            'the status of a backend will be written later',
          );
          await sleep(Math.min(BETWEEN_WRITES_MS * 2 ** failures++, LONGEST_WAIT_MS));
        }
      }
    }
    entry.isWriting = false;
  }

  async #write(entry: Entry, readiness: Readiness): Promise<void> {
    const { backend } = entry;
    const { metadata } = backend;
    const resource = backendResourceOf(metadata);
    const before = readyOf(backend.status);
    const lastTransitionTime =
      before?.status === readiness.status ? before.lastTransitionTime : formatTime(Date.now());
    const ready = {
      type: 'Ready',
      ...readiness,
      observedGeneration: metadata.generation,
      lastTransitionTime,
    };
    try {
      remember(entry, await this.kube.replaceStatus(resource, backend, { conditions: [ready] }));
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
      const current = await this.kube.get(resource, metadata);
      if (current?.metadata.uid !== metadata.uid) entry.wanted = undefined;
      // The object is there and its status is not, because its CRD is that of an older release.
      else if (hasCode(error, 404)) throw error;
      else remember(entry, current);
    }
  }

  #warnOnce({ metadata }: Backend, error: unknown): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    this.log.warn(
      { backend: keyOf(metadata), err: error },
      'the status of a backend was not written, which affects no sync; apply the current CRDs, and let the syncer patch secretbackends/status and clustersecretbackends/status',
    );
  }
}

/** What was seen of an older spec says nothing about a new one. */
function remember(entry: Entry, backend: Backend): void {
  const [known, { resourceVersion, generation }] = [entry.backend.metadata, backend.metadata];
  if (compareVersions(resourceVersion, known.resourceVersion) <= 0) return;
  if (generation !== known.generation) entry.wanted = undefined;
  entry.backend = backend;
}

function shows(backend: Backend, { status, message }: Readiness): boolean {
  const ready = readyOf(backend.status);
  return (
    ready?.status === status &&
    ready.message === message &&
    ready.observedGeneration === backend.metadata.generation
  );
}
