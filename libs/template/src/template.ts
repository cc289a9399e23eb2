import { Budget } from './budget.ts';
import { located } from './errors.ts';
import { KIB } from './limits.ts';
import { Renderer } from './renderer.ts';
import { parse } from './syntax/parser.ts';
import { toBytes } from './values/utf8.ts';
import type { Dictionary } from './values/value.ts';

export interface Template {
  /** Throws a TemplateError. */
  render(data: ReadonlyMap<string, Buffer>, budget?: Budget): Buffer;
}

/** Throws a TemplateError for whatever is wrong whichever data comes, also in a branch never taken. */
export function parseTemplate(source: string): Template {
  const nodes = parse(source);
  return {
    render(data, budget = new Budget()) {
      const root = located(source, 0, () => toDictionary(data, budget));
      return Buffer.from(new Renderer(source, root, budget).render(nodes), 'latin1');
    },
  };
}

/** Charged lightly: every template of a Secret pays for all of the data, whether it reads it or not. */
function toDictionary(data: ReadonlyMap<string, Buffer>, budget: Budget): Dictionary {
  const root: Dictionary = new Map();
  for (const [key, value] of data) {
    budget.spend(1 + value.length / KIB);
    root.set(toBytes(key), value.toString('latin1'));
  }
  return root;
}
