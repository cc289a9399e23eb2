import { compareVersions, conditionOf, inEffectSince, keyOf, MINUTE, readyOf, SECOND } from '@freshet/api';
import { type Bus, MAX_LOOPS_NAMED, publishRuleReport, publishWake, type RuleReport } from '@freshet/bus';
import type { Logger } from '@freshet/runtime';
import type { Outbox } from '../outbox.ts';
import type { RuleObject } from './rule-object.ts';
import type { RuleWatch } from './rule-watch.ts';
import type { Rules, RulesListener } from './rules.ts';

const REPEAT_WAKE_MS = 20 * SECOND;
const REPEAT_REPORT_MS = 10 * SECOND;
/** A report that the status already shows is repeated too, because the syncer then checks its own rights again. */
const REPEAT_SHOWN_REPORT_MS = 5 * MINUTE;

/**
 * Publishes a report on each rule, and a wake-up for each object that has not had one for its newest Secret. The
 * object's own annotation records that, so a change while no watcher ran is found like any other, and a restart
 * wakes nobody.
 */
export class RulePublisher implements RulesListener {
  readonly #published = new WeakMap<RuleObject | RuleWatch, { content: string; at: number }>();

  constructor(
    private readonly bus: Bus,
    private readonly rules: Rules,
    private readonly outbox: Outbox,
    private readonly log: Logger,
  ) {}

  onObject({ rule }: RuleWatch, object: RuleObject): void {
    const secretVersion = this.rules.newestSecretOf(object);
    if (!secretVersion) return;
    const isNewer = [object.mark.secretVersion, inEffectSince(rule)].every(
      (known) => compareVersions(secretVersion, known) > 0,
    );
    if (!isNewer || !this.#shouldPublish(object, secretVersion, REPEAT_WAKE_MS)) return;
    const { namespace, name, uid } = object;
    const wake = { rule: rule.metadata.name, namespace, name, uid, secretVersion };
    this.outbox.put(`wake ${wake.rule} ${uid}`, () => publishWake(this.bus, wake));
  }

  onControlledSecret(owner: string): void {
    for (const watch of this.rules.watches)
      for (const object of watch.referringTo(owner)) this.onObject(watch, object);
  }

  onReason(watch: RuleWatch): void {
    const report = reportOn(watch);
    if (!report) return;
    const repeatAfterMs = isShown(report, watch) ? REPEAT_SHOWN_REPORT_MS : REPEAT_REPORT_MS;
    if (!this.#shouldPublish(watch, JSON.stringify(report), repeatAfterMs)) return;
    const { rule, loops } = report;
    if (loops) this.log.warn({ rule, ...loops }, 'objects are woken in a loop; backing off');
    this.outbox.put(`rule ${rule}`, () => publishRuleReport(this.bus, report));
  }

  onScope(): void {
    this.sweep();
  }

  sweep(): void {
    for (const watch of this.rules.watches) {
      this.onReason(watch);
      for (const object of watch.all()) this.onObject(watch, object);
    }
  }

  #shouldPublish(about: RuleObject | RuleWatch, content: string, repeatAfterMs: number): boolean {
    const last = this.#published.get(about);
    if (last?.content === content && Date.now() - last.at < repeatAfterMs) return false;
    this.#published.set(about, { content, at: Date.now() });
    return true;
  }
}

function reportOn(watch: RuleWatch): RuleReport | undefined {
  const { name, generation } = watch.rule.metadata;
  const looping = watch.looping().map(keyOf).toSorted();
  const loops = { count: looping.length, objects: looping.slice(0, MAX_LOOPS_NAMED) };
  return watch.reason && { rule: name, generation, reason: watch.reason, ...(loops.count > 0 && { loops }) };
}

// Forbidden never counts as shown, because only the syncer can tell when its own rights are granted.
function isShown({ generation, reason, loops }: RuleReport, { rule: { status } }: RuleWatch): boolean {
  return (
    reason !== 'Forbidden' &&
    status?.observedGeneration === generation &&
    readyOf(status)?.reason === reason &&
    Boolean(conditionOf(status, 'Looping')) === Boolean(loops)
  );
}
