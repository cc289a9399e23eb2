/** The annotation in which an object remembers the newest Secret that a rule has woken it for. */
import { ANNOTATIONS, type ObjectMeta } from '../resources/objects.ts';
import { annotationOf } from './field-ownership.ts';

/** Resource versions are decimal numbers of any length, from one counter for all kinds in one etcd. */
export function compareVersions(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : Number(a > b));
}

export function wakeMark(rule: string, uid: string, secretVersion: string): Record<string, string> {
  return { [annotationOf(rule, ANNOTATIONS.wokenFor)]: `${uid}/${secretVersion}` };
}

/** '0' for never. A mark that was copied from another object, or restored from another cluster, does not count. */
export function wokenFor(rule: string, { uid, annotations }: ObjectMeta): string {
  const [markedUid, version] = annotations?.[annotationOf(rule, ANNOTATIONS.wokenFor)]?.split('/') ?? [];
  return (markedUid === uid && version) || '0';
}
