import { earliest, type Secret, SyncFailure } from '@freshet/api';
import { countRead, type Metrics } from '@freshet/engine';
import type { KubeClient } from '@freshet/kube';
import type { Access } from './accesses.ts';
import type { Renewal } from './steps.ts';
import type { Driver } from './driver/driver.ts';
import type { Call } from './driver/messages.ts';
import { readSecret, writeSecret } from './secrets.ts';
import { type Grant, type Target, valuesOf } from './versions/grant.ts';

/** Carries credentials from the driver to the Secrets. They go no further than this. */
export class Renewer {
  constructor(
    private readonly kube: KubeClient,
    private readonly driver: Driver,
    private readonly grantCall: Call,
    private readonly metrics: Metrics,
  ) {}

  async renew(access: Access): Promise<Renewal> {
    const { grant, state } = access;
    // First, because a driver that makes new keys must not be asked for any that cannot be stored.
    const found = await this.#secretsOf(access);
    const reply = await countRead(this.metrics, 'cosi', this.#repeat(grant));
    // A reply that is wrong for one bucket is stored for none.
    const updates = found.map(({ target, secret }) => ({ secret, values: target.valuesFrom(reply, secret) }));

    const changedKeys = new Set<string>();
    const revisions: Record<string, string> = {};
    for (const { secret, values } of updates) {
      const { name } = secret.metadata;
      const write = await writeSecret(this.kube, secret, values, grant.expiryIn);
      if (!write) continue;
      revisions[name] = write.revision;
      if (write.revision !== state.reported?.[name]) for (const key of write.keys) changedKeys.add(key);
    }
    const expiries = updates.map(({ secret, values }) =>
      grant.expiryIn?.({ ...valuesOf(secret), ...values }),
    );
    return { changedKeys: [...changedKeys].toSorted(), revisions, expiresAt: earliest(expiries) };
  }

  /** Finds the expiry of what COSI itself stored, and puts it on the Secrets. */
  async inspect(access: Access): Promise<number | undefined> {
    const { expiryIn } = access.grant;
    const found = await this.#secretsOf(access);
    for (const { secret } of found) await writeSecret(this.kube, secret, {}, expiryIn);
    return earliest(found.map(({ secret }) => expiryIn?.(valuesOf(secret))));
  }

  #secretsOf({ metadata, grant }: Access): Promise<{ target: Target; secret: Secret }[]> {
    return Promise.all(
      grant.targets.map(async (target) => ({
        target,
        secret: await readSecret(this.kube, metadata.namespace, target),
      })),
    );
  }

  async #repeat({ request, accountId }: Grant): Promise<object> {
    const reply = await this.driver.call<{ accountId?: string }>(this.grantCall, request);
    if (reply.accountId === accountId) return reply;
    throw new SyncFailure(
      'InvalidData',
      'The driver answered with another account ID than status.accountID; it must keep the account on a repeated grant',
    );
  }
}
