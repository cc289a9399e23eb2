import { cpus, totalmem } from 'node:os';
import { readOptions, usageOf } from './options.ts';
import { rowOf, tableOf } from './report.ts';
import * as backlog from './scenarios/backlog.ts';
import * as calls from './scenarios/calls.ts';
import * as comparison from './scenarios/comparison.ts';
import * as ui from './scenarios/console.ts';
import * as copies from './scenarios/copies.ts';
import * as firstSync from './scenarios/first-sync.ts';
import * as isolation from './scenarios/isolation.ts';
import * as largeValues from './scenarios/large-values.ts';
import * as latency from './scenarios/latency.ts';
import * as mounts from './scenarios/mounts.ts';
import * as replicas from './scenarios/replicas.ts';
import * as scale from './scenarios/scale.ts';
import * as timers from './scenarios/timers.ts';

const SCENARIOS = {
  'first-sync': firstSync,
  latency,
  backlog,
  isolation,
  replicas,
  calls,
  'large-values': largeValues,
  scale,
  copies,
  timers,
  mounts,
  console: ui,
  comparison,
};

function optionsOrExit() {
  const scenarios = Object.keys(SCENARIOS);
  try {
    // npm runs a script in the project's root, and INIT_CWD is where the user typed the command.
    return readOptions(process.argv.slice(2), scenarios, process.env.INIT_CWD ?? process.cwd());
  } catch (error) {
    console.error(`${error.message}\n\n${usageOf(scenarios)}`);
    process.exit(2);
  }
}

const options = optionsOrExit();
const { runs, names } = options;
// A scenario's `figures` become rows of the common table. One that needs other columns has a `report` of its own.
const [rows, reports] = [[], []];
for (const name of names) {
  const { figures = {}, measure, report } = SCENARIOS[name];
  const results = [];
  for await (const result of measure(runs, options)) {
    results.push(result);
    console.error(`${name}, run ${results.length} of ${runs}: ${JSON.stringify(result)}`);
  }
  for (const [key, figure] of Object.entries(figures))
    rows.push(
      rowOf(
        figure,
        results.map((result) => result[key]),
      ),
    );
  if (report) reports.push(report(results, options));
}

const machine = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}`;
console.log(`${machine}. Runs: ${runs}. Each figure is their median, then their range.`);
if (rows.length > 0) console.log(`\n${tableOf(rows)}`);
for (const { text } of reports) console.log(`\n${text}`);
process.exit([...rows, ...reports].every(({ isMet }) => isMet) ? 0 : 1);
