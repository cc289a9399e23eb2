// Node 20 gives each result of `{ ...a, b }` a hidden class of its own, which slows down every function that it
// reaches. A literal that begins with anything else is spared that, and naming its default prototype changes nothing.
import { readFile } from 'node:fs/promises';
import ts from 'typescript';

const FIRST_PROPERTY = '__proto__: Object.prototype,';

/** An esbuild plugin for Freshet's own sources. */
export const sharedHiddenClasses = {
  name: 'shared-hidden-classes',
  setup({ onLoad }) {
    onLoad({ filter: /(libs|services).[\w-]+.src\b.*\.ts$/ }, async ({ path }) => ({
      contents: withoutLeadingSpreads(await readFile(path, 'utf8')),
      loader: 'ts',
    }));
  },
};

export function withoutLeadingSpreads(source) {
  const starts = [];
  const visit = (node) => {
    const [first, second] = ts.isObjectLiteralExpression(node) ? node.properties : [];
    if (second && ts.isSpreadAssignment(first)) starts.push(first.pos);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile('source.ts', source, ts.ScriptTarget.Latest));
  return [0, ...starts].map((start, index) => source.slice(start, starts[index])).join(FIRST_PROPERTY);
}
