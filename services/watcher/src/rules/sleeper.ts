import {
  type KubeObject,
  objectReference,
  type RequeueRule,
  type TypedName,
  valuesAt,
  wokenFor,
} from '@freshet/api';

/** All that the watcher keeps of an object that a rule can wake. */
export interface Sleeper extends TypedName {
  uid: string;
  ids: string[];
  /** The objects whose Secrets it depends on. */
  references: TypedName[];
  /** The version of the Secret that it was last woken for. */
  wokenFor: string;
}

export function sleeperOf({ metadata: { name: ruleName }, spec }: RequeueRule, object: KubeObject): Sleeper {
  const { namespace, name, uid } = object.metadata;
  const at = (paths: readonly string[] = []): unknown[] =>
    paths.flatMap((path) => valuesAt(object, path)).flat();
  return {
    ...spec.resource,
    namespace,
    name,
    uid,
    ids: at(spec.idFields).flatMap((id) =>
      typeof id === 'string' || typeof id === 'number' ? String(id) : [],
    ),
    references: at(spec.secretsOf).flatMap((reference) => objectReference.safeParse(reference).data ?? []),
    wokenFor: wokenFor(ruleName, object.metadata),
  };
}
