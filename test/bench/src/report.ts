import { median } from './statistics.ts';

const COMPARISONS = {
  ratio: { of: ({ freshet, baseline }) => freshet / baseline, unit: () => '×' },
  difference: { of: ({ freshet, baseline }) => freshet - baseline, unit: (unit) => unit },
  none: { of: ({ freshet }) => freshet, unit: (unit) => unit },
};

const digits = (value) => String(Number(value.toPrecision(3)));
const withUnit = (text, unit) => (unit === '×' || !unit ? text + unit : `${text} ${unit}`);

/** The median, and the lowest and highest where they differ. */
export function spread(values, unit) {
  const [low, high] = [Math.min(...values), Math.max(...values)].map(digits);
  return withUnit(digits(median(values)), unit) + (low === high ? '' : ` (${low} to ${high})`);
}

/** `runs` holds one `{ freshet, baseline }` for each run. Each is compared within its own run. */
export function rowOf({ title, unit = '', compare = 'ratio', atMost, atLeast, inEveryRun }, runs) {
  const comparison = COMPARISONS[compare];
  const results = runs.map(comparison.of);
  const judged = inEveryRun ? results : [median(results)];
  const isMet = judged.every((result) => result <= (atMost ?? Infinity) && result >= (atLeast ?? -Infinity));
  const bound = atMost === undefined ? atLeast !== undefined && `≥ ${atLeast}` : `≤ ${atMost}`;
  const column = (name) =>
    runs[0][name] === undefined
      ? ''
      : spread(
          runs.map((run) => run[name]),
          unit,
        );
  const cells = [
    title,
    column('freshet'),
    column('baseline'),
    compare === 'none' ? '' : spread(results, comparison.unit(unit)),
    bound ? withUnit(bound, comparison.unit(unit)) + (isMet ? '' : ', missed') : '',
  ];
  return { cells, isMet };
}

export function tableOf(rows, header = ['Measure', 'Freshet', 'Baseline', 'Compared', 'Target']) {
  return [header, header.map(() => '---'), ...rows.map(({ cells }) => cells)]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
