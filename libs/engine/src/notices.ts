import { ANNOTATIONS, type FreshetEvent, keyOf, type ObjectEventData, type ObjectMeta } from '@freshet/api';
import type { KubernetesEvent } from '@freshet/kube';

/** Something to tell the world about one object. */
export interface Notice {
  /** For NATS. */
  event?: FreshetEvent;
  /** The same for an event that is sent again after a crash. */
  id?: string;
  /** For the metrics, if the event is the result of a sync. */
  timing?: { began: number; ended: number; requestDueAt?: number };
  kubernetesEvent?: KubernetesEvent;
}

export function warningNotice(object: ObjectMeta, reason: string, message: string): Notice {
  return { kubernetesEvent: { object, type: 'Warning', reason, message } };
}

export function expiryNotice(object: ObjectMeta, data: ObjectEventData, message: string): Notice {
  return {
    ...warningNotice(object, 'Expired', message),
    event: { what: 'expired', data: { ...data, reason: 'Expired', message } },
    id: `${object.uid}-expired-${Date.parse(data.expiresAt ?? '')}`,
  };
}

/** A requeue-at annotation that cannot be read is rejected like a message, and the syncs go on. */
export function badRequeueAtNotice(object: ObjectMeta, problem: string, label = keyOf(object)): Notice {
  const message = `${ANNOTATIONS.requeueAt} on ${label}: ${problem}`;
  return {
    ...warningNotice(object, 'InvalidAnnotation', message),
    event: { what: 'rejected', data: { requestId: `${object.uid}-${object.resourceVersion}`, message } },
  };
}
