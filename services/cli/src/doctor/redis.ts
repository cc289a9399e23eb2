import { SettingError } from '@freshet/runtime';
import { modeOf, type RedisInfo } from '@freshet/scheduler/redis-info';
import { type RedisReport, surveyRedis } from '@freshet/scheduler/redis-survey';
import { type Finding, problem, unknown, unlessAny, warning } from './finding.ts';

type RedisValues = Parameters<typeof surveyRedis>[0];

const NEARLY_FULL = 0.9;

export async function checkRedis(read: () => RedisValues | undefined): Promise<Finding[]> {
  try {
    const values = read();
    if (!values) {
      const remedy = 'set it, through kubectl port-forward if need be, or choose other checks with --only';
      return [unknown('FRESHET_REDIS_URL is not set', remedy)];
    }
    const [primary, ...replicas] = await surveyRedis(values);
    const hasSentinel = Boolean(values.redisSentinelMaster);
    const findings = [...judgePrimary(primary, hasSentinel), ...replicas.flatMap(judgeReplica)];
    if (hasSentinel && 'info' in primary && replicas.length === 0)
      findings.push(warning('the primary has no replica, so Sentinel cannot fail over', 'start a replica'));
    return findings;
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    return [problem(error.message, 'correct that, and run it again')];
  }
}

function judgePrimary(report: RedisReport, hasSentinel: boolean): Finding[] {
  const name = `${hasSentinel ? 'the primary behind' : 'Redis at'} ${report.address}`;
  if ('failure' in report) {
    if (report.isReached) return [infoRefused(name, report.failure)];
    const settings = hasSentinel
      ? 'FRESHET_REDIS_URL and FRESHET_REDIS_SENTINEL_MASTER'
      : 'FRESHET_REDIS_URL';
    return [problem(`cannot reach ${name}: ${report.failure}`, `check ${settings}, and that Redis is up`)];
  }
  const mode = modeOf(report.info);
  if (mode === 'sentinel') return [problem(`${name} is a Sentinel`, 'set FRESHET_REDIS_SENTINEL_MASTER')];
  if (mode === 'cluster')
    return [problem(`${name} is part of a Redis Cluster`, 'use one Redis, or Sentinel')];
  if (report.info['role'] === 'slave')
    return [problem(`${name} is a replica`, 'name the primary in FRESHET_REDIS_URL, or use Sentinel')];
  return judgeStorage(name, report.info);
}

function judgeReplica(report: RedisReport): Finding[] {
  const name = `the replica at ${report.address}`;
  if ('info' in report) return judgeStorage(name, report.info);
  if (report.isReached) return [infoRefused(name, report.failure)];
  return [unknown(`cannot reach ${name}: ${report.failure}`, 'run it where that address can be reached')];
}

function infoRefused(name: string, failure: string): Finding {
  return unknown(
    `${name} does not answer INFO: ${failure}`,
    'allow INFO for this user; the scheduler needs it too',
  );
}

function judgeStorage(name: string, info: RedisInfo): Finding[] {
  const { aof_enabled: isLogged, maxmemory_policy: policy } = info;
  const limit = Number(info['maxmemory']);
  const used = Number(info['used_memory']);
  const findings: Finding[] = [];
  const untold = (what: string, setting: string): number =>
    findings.push(
      unknown(`${name} does not tell its ${what}`, `make sure with its provider that it has "${setting}"`),
    );

  if (isLogged === undefined) untold('persistence', 'appendonly yes');
  else if (isLogged !== '1')
    findings.push(
      problem(`${name} has no append-only file, so a restart loses timers`, 'set "appendonly yes"'),
    );
  if ([info['aof_last_write_status'], info['rdb_last_bgsave_status']].includes('err'))
    findings.push(
      problem(`${name} cannot write to its disk`, 'free or enlarge its volume; its log gives the cause'),
    );

  if (policy === undefined) untold('eviction policy', 'maxmemory-policy noeviction');
  else if (policy !== 'noeviction')
    findings.push(
      problem(`${name} may evict timers, by the policy ${policy}`, 'set "maxmemory-policy noeviction"'),
    );
  if (limit > 0 && used > limit * NEARLY_FULL)
    findings.push(
      (used >= limit ? problem : warning)(
        `${name} has used ${used} of its ${limit} bytes`,
        'raise maxmemory',
      ),
    );
  return unlessAny(findings, `${name} has an append-only file, and evicts nothing`);
}
