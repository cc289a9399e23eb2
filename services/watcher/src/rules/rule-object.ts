import {
  type KubeObject,
  objectReference,
  type RequeueRule,
  type TypedName,
  valuesAt,
  type WakeMark,
  wakeMarkOf,
} from '@freshet/api';

/** All that the watcher keeps of an object that a rule can wake. */
export interface RuleObject extends TypedName {
  uid: string;
  ids: string[];
  /** The objects whose Secrets it depends on. */
  references: TypedName[];
  mark: WakeMark;
}

export function ruleObjectOf(
  { metadata: { name: ruleName }, spec }: RequeueRule,
  object: KubeObject,
): RuleObject {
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
    mark: wakeMarkOf(ruleName, object.metadata),
  };
}
