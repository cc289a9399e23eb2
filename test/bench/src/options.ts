import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { findEso } from './comparison/find-eso.ts';

const OPTIONS = {
  runs: { type: 'string', default: '3' },
  eso: { type: 'string' },
  'eso-crds': { type: 'string' },
};

export const usageOf = (scenarios) => `usage: npm run bench -- [OPTION]... [SCENARIO]...

  --runs N         How often each scenario runs. Default: 3.
  --eso PATH       The executable of External Secrets Operator, or its folder, for the scenario comparison.
  --eso-crds PATH  Its CRDs, as a YAML file or a folder of them. Default: the executable's folder.

The scenarios, all of which run by default: ${scenarios.join(', ')}`;

/** Relative paths start from `folder`. */
export function readOptions(args, scenarios, folder) {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const unknown = positionals.find((name) => !scenarios.includes(name));
  if (unknown !== undefined) throw new Error(`There is no scenario ${JSON.stringify(unknown)}`);
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error('--runs must be a whole number, at least 1');

  const [esoPath, crdsPath] = ['eso', 'eso-crds'].map((name) => {
    if (values[name] === '') throw new Error(`--${name} needs a path`);
    return values[name] && resolve(folder, values[name]);
  });
  if (crdsPath && !esoPath) throw new Error("--eso-crds needs --eso, with the path of ESO's executable");

  const names = new Set(positionals.length > 0 ? positionals : scenarios);
  if (esoPath) names.add('comparison');
  return { runs: Number(values.runs), names: [...names], eso: esoPath && findEso(esoPath, crdsPath) };
}
