import { StringDecoder } from 'node:string_decoder';
import { type KubeObject, MINUTE, SECOND } from '@freshet/api';
import { type KubeClient, parseReply } from './client.ts';
import { KubeError, type Status } from './errors.ts';
import { pathOf, type Resource } from './resources.ts';

const PAGE_SIZE = 250;

export interface Collection<T extends KubeObject> {
  resource: Resource<T>;
  namespace?: string;
  fieldSelector?: string;
  labelSelector?: string;
  /** Have the API server send nothing but metadata. */
  metadataOnly?: boolean;
}

function acceptOf({ metadataOnly }: Collection<KubeObject>, kind: string): string | undefined {
  return metadataOnly ? `application/json;as=${kind};g=meta.k8s.io;v=v1` : undefined;
}

interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[];
}

/** All pages show the collection as it was when the first was asked for. */
export async function* pagesOf<T extends KubeObject>(
  kube: KubeClient,
  collection: Collection<T>,
  { pageSize = PAGE_SIZE, signal }: { pageSize?: number; signal?: AbortSignal },
): AsyncGenerator<Page<T>> {
  const { resource, fieldSelector, labelSelector, metadataOnly } = collection;
  const conversion = metadataOnly ? undefined : resource.conversion;
  let next: string | undefined;
  do {
    const { metadata, items } = await kube.call<Omit<Page<T>, 'items'> & { items?: T[] | null }>(
      'GET',
      pathOf(resource, collection),
      {
        query: { limit: String(pageSize), fieldSelector, labelSelector, continue: next },
        accept: acceptOf(collection, 'PartialObjectMetadataList'),
        deadlineMs: MINUTE / 2,
        signal,
      },
    );
    yield { metadata, items: (items ?? []).map((item) => conversion?.fromStored(item) ?? item) };
    next = metadata.continue;
  } while (next);
}

/** Calls back with every object, and returns the version from which to watch. */
export async function list<T extends KubeObject>(
  kube: KubeClient,
  collection: Collection<T>,
  onObject: (object: T) => void,
  signal?: AbortSignal,
): Promise<string> {
  let version = '';
  for await (const { metadata, items } of pagesOf(kube, collection, { signal })) {
    for (const object of items) onObject(object);
    version = metadata.resourceVersion;
  }
  return version;
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

export interface WatchOptions<T> {
  resourceVersion: string;
  seconds: number;
  signal: AbortSignal;
  onOpen(): void;
  onEvent(event: WatchEvent<T>): void;
}

export function watchDeadlineMs(seconds: number): number {
  return seconds * SECOND * 1.25;
}

/**
 * One watch request. A quiet watch and a dead one look alike, so the server is asked to end each after a
 * few seconds, and one that it does not end in time fails. The deadline runs from the moment of connecting.
 */
export async function watch<T extends KubeObject>(
  kube: KubeClient,
  collection: Collection<T>,
  options: WatchOptions<T>,
): Promise<void> {
  const { resourceVersion, seconds, signal } = options;
  const path = pathOf(collection.resource, collection);
  const decoder = new StringDecoder();
  let unfinished = '';
  const onData = (chunk: Buffer): void => {
    const lines = decoder.write(chunk).split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines.filter(Boolean)) {
      const event = parseReply(line) as WatchEvent<T> | { type: 'ERROR'; object: Status };
      if (event.type === 'ERROR') throw new KubeError('GET', path, event.object);
      options.onEvent(event);
    }
  };
  await kube.send('GET', path, {
    query: {
      watch: 'true',
      allowWatchBookmarks: 'true',
      fieldSelector: collection.fieldSelector,
      labelSelector: collection.labelSelector,
      timeoutSeconds: String(seconds),
      resourceVersion,
    },
    accept: acceptOf(collection, 'PartialObjectMetadata'),
    deadlineMs: watchDeadlineMs(seconds),
    signal,
    stream: { onOpen: () => options.onOpen(), onData },
  });
}
