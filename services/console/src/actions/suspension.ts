import { isDeepStrictEqual } from 'node:util';
import { type Backend, type BackendRef, keyOf, quote, quoteAll, type RequeueTarget } from '@freshet/api';
import { suspendingBackendOf } from '@freshet/backends/specs';
import { changeCause } from '@freshet/inspect/change-cause';
import { asSecretSync, isSecretSync } from '@freshet/inspect/kinds';
import { type Change, specPatch, suspendBackend, suspendedBy, suspendSyncs } from '@freshet/inspect/suspend';
import { counted } from '@freshet/inspect/words';
import { backendResourceOf } from '@freshet/kube';
import type { Action } from '../api.ts';
import type { Viewer } from '../live/viewer.ts';
import { backendIdentity } from '../model/sources.ts';
import { Refusal } from '../refusal.ts';
import type { Plan } from './plan.ts';
import { checkedTarget, permittedBy } from './target.ts';

export function planSuspension(
  viewer: Viewer,
  { action, keys, ...given }: Extract<Action, { action: 'suspend' | 'resume' }>,
): Promise<Plan> {
  const target = checkedTarget(given.target);
  const { namespace, backend, clusterBackend } = target;
  const suspend = action === 'suspend';
  if (clusterBackend && namespace)
    throw new Refusal(
      400,
      'A ClusterSecretBackend is suspended for all namespaces; leave the namespace out, or give keys',
    );
  const name = backend ?? clusterBackend;
  if (name) return planForBackend(viewer, { namespace, name }, { suspend, keys });
  if (keys) throw new Refusal(400, 'Keys go only with a backend; leave them out');
  return planForObjects(viewer, target, suspend);
}

async function planForObjects(viewer: Viewer, target: RequeueTarget, suspend: boolean): Promise<Plan> {
  const { backend } = await viewer.snapshot();
  const { objects: permitted, note } = await permittedBy(viewer, target);
  const objects = permitted.filter(({ spec }) => Boolean(spec.suspend) !== suspend);
  const held = suspend
    ? []
    : permitted.flatMap((object) => suspendingBackendOf(asSecretSync(object), { backend }) ?? []);
  const holding =
    held.length > 0 &&
    `${[...new Set(held)].join(' and ')} suspends ${counted(held.length, 'matching object')}; resume that too.`;
  if (objects.length === 0)
    throw new Refusal(
      409,
      holding || (suspend ? 'All that match are suspended already' : 'Nothing that matches is suspended'),
    );

  const verb = suspend ? 'suspended' : 'resumed';
  const unchanged = permitted.length - objects.length;
  return {
    objects,
    summary: `${counted(objects.length, 'object')} will be ${verb}. ${consequenceOf(suspend)}`,
    notes: [
      note,
      unchanged > 0 &&
        `This leaves out ${counted(unchanged, 'matching object')} that ${suspend ? 'already had' : 'did not have'} spec.suspend set.`,
      holding,
    ],
    run: async (reason) => {
      const results = await suspendSyncs(
        viewer.cluster,
        { matches: objects, backend },
        { suspend, cause: causeOf(viewer, suspend, reason) },
      );
      const failures = results.flatMap(({ kind, namespace = '', name, error }) =>
        error ? { kind, namespace, name, message: error } : [],
      );
      const count = results.length - failures.length;
      return { count, summary: `${counted(count, 'object is', 'objects are')} ${verb}.`, failures };
    },
  };
}

async function planForBackend(viewer: Viewer, ref: BackendRef, { suspend, keys }: Change): Promise<Plan> {
  const title = `${backendIdentity(ref).kind} ${keyOf(ref)}`;
  if (!(await viewer.may('patch', backendResourceOf(ref), ref)))
    throw new Refusal(403, `You may not patch ${title}; ask an administrator for that right`);
  const before = await viewer.cluster.get(backendResourceOf(ref), ref);
  if (!before) throw new Refusal(409, `There is no ${title}; check the name`);
  const { suspendKeys = [] } = before.spec;
  const unknown = suspend ? undefined : keys?.find((key) => !suspendKeys.includes(key));
  if (unknown !== undefined)
    throw new Refusal(
      409,
      `${quote(unknown)} is not among the suspended keys, which are ${quoteAll(suspendKeys) || 'none'}`,
    );

  const after = withPatch(before, specPatch(before, suspend, keys));
  if (isDeepStrictEqual(after.spec, before.spec))
    throw new Refusal(409, suspend ? 'That is suspended already' : `${title} is not suspended`);
  const syncs = (await viewer.snapshot()).chains.objects.filter(isSecretSync);
  const staying = new Set(suspendedBy(suspend ? before : after, syncs));
  const objects = suspendedBy(suspend ? after : before, syncs).filter((sync) => !staying.has(sync));
  const subject = keys ? `${counted(keys.length, 'key')} of ${title}` : title;
  const [verb, readers] = [suspend ? 'suspended' : 'resumed', counted(objects.length, 'SecretSync')];
  return {
    objects,
    summary: `${subject} will be ${verb}, and with that ${readers}. ${consequenceOf(suspend)}`,
    notes: [
      !viewer.cluster.secretSyncs.covers(ref.namespace) && 'Only the readers that you may list are counted.',
      staying.size > 0 &&
        `${counted(staying.size, 'other reader')} of it ${staying.size === 1 ? 'stays' : 'stay'} suspended.`,
    ],
    run: async (reason) => {
      const results = await suspendBackend(viewer.cluster, ref, {
        suspend,
        keys,
        cause: causeOf(viewer, suspend, reason),
      });
      if (results.length === 0) throw new Refusal(409, `${title} has been deleted`);
      return {
        count: objects.length,
        summary: `${subject} ${keys && keys.length > 1 ? 'are' : 'is'} ${verb}, and with that ${readers}.`,
        failures: [],
      };
    },
  };
}

function withPatch(backend: Backend, patch: object): Backend {
  const fields = Object.entries({ ...backend.spec, ...patch }).filter(([, value]) => value !== null);
  return { ...backend, spec: Object.fromEntries(fields) };
}

function causeOf({ requester }: Viewer, suspend: boolean, reason: string): string {
  return changeCause(suspend ? 'Suspended' : 'Resumed', requester, reason);
}

function consequenceOf(suspend: boolean): string {
  return suspend ? 'The Secrets keep their present values.' : 'What is owed is read at once.';
}
