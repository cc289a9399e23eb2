import { compareVersions, inEffectSince, readyOf, SECOND } from '@freshet/api';
import { type Bus, publishRuleReport, publishWake } from '@freshet/bus';
import type { Outbox } from '../outbox.ts';
import type { RuleWatch } from './rule-watch.ts';
import type { Rules, RulesListener } from './rules.ts';
import type { Sleeper } from './sleeper.ts';

const REPEAT_AFTER_MS = 20 * SECOND;

/**
 * Publishes a wake-up for each object that has not had one for its newest Secret. The object's own annotation
 * records that, so a change while no watcher ran is found like any other, and a restart wakes nobody.
 */
export class Alarms implements RulesListener {
  readonly #published = new WeakMap<Sleeper | RuleWatch, { what: string; at: number }>();

  constructor(
    private readonly bus: Bus,
    private readonly rules: Rules,
    private readonly outbox: Outbox,
  ) {}

  onSleeper({ rule }: RuleWatch, sleeper: Sleeper): void {
    const secretVersion = this.rules.newestSecretOf(sleeper);
    if (!secretVersion) return;
    const isNewer = [sleeper.wokenFor, inEffectSince(rule)].every(
      (known) => compareVersions(secretVersion, known) > 0,
    );
    if (!isNewer || !this.#isNews(sleeper, secretVersion)) return;
    const { namespace, name, uid } = sleeper;
    const wake = { rule: rule.metadata.name, namespace, name, uid, secretVersion };
    this.outbox.put(`wake ${wake.rule} ${uid}`, () => publishWake(this.bus, wake));
  }

  onControlledSecret(owner: string): void {
    for (const watch of this.rules.watches)
      for (const sleeper of watch.referringTo(owner)) this.onSleeper(watch, sleeper);
  }

  // It is repeated although nothing has changed here, because the syncer then checks its own rights again.
  onReason(watch: RuleWatch): void {
    const {
      reason,
      rule: { metadata, status },
    } = watch;
    if (!reason || (!this.#isNews(watch, reason) && readyOf(status)?.status === 'True')) return;
    const report = { rule: metadata.name, generation: metadata.generation, reason };
    this.outbox.put(`rule ${metadata.name}`, () => publishRuleReport(this.bus, report));
  }

  onScope(): void {
    this.sweep();
  }

  sweep(): void {
    for (const watch of this.rules.watches) {
      this.onReason(watch);
      for (const sleeper of watch.all()) this.onSleeper(watch, sleeper);
    }
  }

  #isNews(about: Sleeper | RuleWatch, what: string): boolean {
    const last = this.#published.get(about);
    if (last?.what === what && Date.now() - last.at < REPEAT_AFTER_MS) return false;
    this.#published.set(about, { what, at: Date.now() });
    return true;
  }
}
