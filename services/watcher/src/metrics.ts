import { PROBLEMS, SECOND, type SecretSync } from '@freshet/api';
import { LANES } from '@freshet/bus';
import type { Election } from '@freshet/kube';
import { Counter, counterFromZero, oncePerScrape, type Registry, scrapedGauge } from '@freshet/runtime';
import type { Catalog } from './catalog.ts';
import { causeOf, summarize } from './summary.ts';

/** How many objects get a series of their own: for their expiry, and for each problem. */
const MAX_EXPIRIES = 1000;
const MAX_WITH_A_PROBLEM = 100;

const EXPIRES_IN = 'freshet_secretsync_expires_in_seconds';
const PROBLEM = 'freshet_secretsync_problem';

export interface Metrics {
  work: Counter<'lane'>;
  watchFailures: Counter<'resource'>;
}

export function createMetrics(registry: Registry): Metrics {
  return {
    work: counterFromZero(
      registry,
      {
        name: 'freshet_work_published_total',
        help: 'Work that the watcher published, by lane. It publishes in the due lane only for a timer that did not fire.',
      },
      { lane: LANES },
    ),
    watchFailures: new Counter({
      name: 'freshet_watch_failures_total',
      help: 'Lists and watches that failed or went silent, and were replaced.',
      labelNames: ['resource'],
      registers: [registry],
    }),
  };
}

export function observeState(
  registry: Registry,
  catalog: Pick<Catalog, 'all'>,
  election: Pick<Election, 'leading'>,
): void {
  const summary = oncePerScrape(() => summarize(catalog.all(), Date.now()));

  scrapedGauge(
    registry,
    { name: 'freshet_watcher_leader', help: '1 on the active watcher, 0 on a standby.' },
    () => [[{}, Number(election.leading)]],
  );
  scrapedGauge(
    registry,
    {
      name: 'freshet_secretsyncs',
      help: 'SecretSyncs by Ready reason. Pending: the current spec has not been acted on yet.',
      labelNames: ['reason'],
    },
    () => [...summary().byReason].map(([reason, count]) => [{ reason }, count]),
  );
  scrapedGauge(
    registry,
    { name: 'freshet_secretsyncs_overdue', help: 'SecretSyncs whose nextSync has passed without a sync.' },
    () => [[{}, summary().byProblem.overdue.length]],
  );
  scrapedGauge(
    registry,
    {
      name: 'freshet_longest_overdue_seconds',
      help: 'How late the most overdue SecretSync is. 0 if none is.',
    },
    () => [[{}, summary().longestOverdueMs / SECOND]],
  );
  scrapedGauge(
    registry,
    {
      name: 'freshet_secretsyncs_with_problem',
      help: 'SecretSyncs that are expired, failing, overdue or expiring. One may have several problems.',
      labelNames: ['problem'],
    },
    () => PROBLEMS.map((problem) => [{ problem }, summary().byProblem[problem].length]),
  );
  scrapedGauge(
    registry,
    {
      name: PROBLEM,
      help: `1 for each problem of a SecretSync. Only the ${MAX_WITH_A_PROBLEM} most urgent for each problem.`,
      labelNames: ['namespace', 'name', 'problem', 'reason'],
    },
    () =>
      PROBLEMS.flatMap((problem) => {
        const shown = summary().byProblem[problem].slice(0, MAX_WITH_A_PROBLEM);
        return shown.map((sync) => [{ ...labelsOf(sync), problem, reason: causeOf(sync) }, 1] as const);
      }),
  );
  scrapedGauge(
    registry,
    {
      name: EXPIRES_IN,
      help: `Time left until status.expiresAt, for the ${MAX_EXPIRIES} SecretSyncs that expire first. Negative once it has expired.`,
      labelNames: ['namespace', 'name'],
    },
    () => {
      const { byExpiry, now } = summary();
      return byExpiry
        .slice(0, MAX_EXPIRIES)
        .map(({ sync, expiry }) => [labelsOf(sync), (expiry - now) / SECOND]);
    },
  );
  scrapedGauge(
    registry,
    {
      name: 'freshet_series_omitted',
      help: 'Series of single objects that a metric leaves out, because it is at its limit.',
      labelNames: ['metric'],
    },
    () => {
      const { byExpiry, byProblem } = summary();
      const beyond = PROBLEMS.flatMap((problem) => byProblem[problem].slice(MAX_WITH_A_PROBLEM));
      return [
        [{ metric: EXPIRES_IN }, byExpiry.slice(MAX_EXPIRIES).length],
        [{ metric: PROBLEM }, beyond.length],
      ];
    },
  );
}

function labelsOf({ metadata: { namespace, name } }: SecretSync): { namespace: string; name: string } {
  return { namespace, name };
}
