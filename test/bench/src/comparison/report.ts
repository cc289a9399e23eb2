import { rowOf, spread, tableOf } from '../report.ts';
import { TUNED_FLAGS } from './contenders.ts';

const HEADER = ['Measure', 'Freshet', 'ESO, tuned', 'ESO, defaults', 'Against tuned', 'Target'];

const LEFT_OUT =
  "The figures of External Secrets Operator (ESO) were left out, and so were the targets that depend on them. To measure them, pass --eso PATH, where PATH is ESO's executable or its folder.";

const conditionsOf = (executable) =>
  `External Secrets Operator (ESO) is ${executable}. Tuned, it ran with ${TUNED_FLAGS.join(' ')}, in turn with Freshet, and each ratio is within one run. Its defaults are slow, so they were measured in one run only.`;

function rowBesideEso(figure, runs) {
  const { of, unit = '' } = figure;
  const pairs = runs.map(({ freshet, tuned }) => ({ freshet: of(freshet), baseline: of(tuned) }));
  const { cells, isMet } = rowOf(figure, pairs);
  const [title, freshet, tuned, , target] = cells;
  const defaults = runs.flatMap((run) => (run.defaults ? [of(run.defaults)] : []));
  // A count has a target of its own, but its ratio is shown too.
  const ratios = pairs.map((pair) => pair.freshet / pair.baseline);
  const ratio = ratios.every(Number.isFinite) ? spread(ratios, '×') : '';
  return { cells: [title, freshet, tuned, spread(defaults, unit), ratio, target], isMet };
}

function rowAlone({ title, unit, of, compare, atMost }, runs) {
  const { cells, isMet } = rowOf(
    { title, unit, compare: 'none', atMost: compare === 'none' ? atMost : undefined },
    runs.map(({ freshet }) => ({ freshet: of(freshet) })),
  );
  return { cells: [title, cells[1], cells.at(-1)], isMet };
}

/** Each run holds the rounds `freshet` and, given ESO, `tuned`. One also holds `defaults`. */
export function comparisonOf(figures, runs, eso) {
  const rows = figures.map((figure) => (eso ? rowBesideEso : rowAlone)(figure, runs));
  const table = tableOf(rows, eso ? HEADER : ['Measure', 'Freshet', 'Target']);
  const note = eso ? conditionsOf(eso.executable) : LEFT_OUT;
  return {
    text: `Here Freshet is one process, \`freshet all\`. ${note}\n\n${table}`,
    isMet: rows.every(({ isMet }) => isMet),
  };
}
