import type { Budget } from './budget.ts';
import { located, Problem } from './errors.ts';
import { Evaluator } from './evaluator.ts';
import { printValue } from './formats/print.ts';
import { MAX_OUTPUT_BYTES, MIB } from './limits.ts';
import type { Choice, Node, Pipeline, Range } from './syntax/tree.ts';
import { toInteger } from './values/decimal.ts';
import { type Bytes, isTruthy, sortedEntries, type Value } from './values/value.ts';

type Flow = 'next' | 'break' | 'continue';

/** Runs the nodes of a template, once. */
export class Renderer {
  readonly #source: string;
  readonly #root: Value;
  readonly #budget: Budget;
  readonly #evaluator: Evaluator;
  readonly #output: Bytes[] = [];
  #outputBytes = 0;

  constructor(source: string, root: Value, budget: Budget) {
    this.#source = source;
    this.#root = root;
    this.#budget = budget;
    this.#evaluator = new Evaluator(source, root, budget);
  }

  render(nodes: readonly Node[]): Bytes {
    this.#runAll(nodes, this.#root);
    return this.#output.join('');
  }

  #runAll(nodes: readonly Node[], dot: Value): Flow {
    for (const node of nodes) {
      const flow = located(this.#source, node.at, () => this.#run(node, dot));
      if (flow !== 'next') return flow;
    }
    return 'next';
  }

  #run(node: Node, dot: Value): Flow {
    this.#budget.spend(1);
    switch (node.kind) {
      case 'text':
        this.#write(node.text);
        return 'next';
      case 'pipeline':
        this.#print(node, dot);
        return 'next';
      case 'choice':
        return this.#choose(node, dot);
      case 'range':
        return this.#range(node, dot);
      case 'break':
      case 'continue':
        return node.kind;
    }
  }

  #print(pipeline: Pipeline, dot: Value): void {
    const value = this.#evaluator.pipeline(pipeline, dot);
    if (pipeline.slots.length > 0) return;
    if (value === null)
      throw new Problem('there is no value to print; give it a default, or pass it to toJson');
    this.#write(printValue(value, this.#budget));
  }

  #write(text: Bytes): void {
    this.#outputBytes += text.length;
    if (this.#outputBytes > MAX_OUTPUT_BYTES) {
      throw new Problem(
        `the output is larger than the ${MAX_OUTPUT_BYTES / MIB} MiB that a Secret holds; write less`,
      );
    }
    this.#budget.spendOnCopy(text.length);
    this.#output.push(text);
  }

  #choose({ branches, otherwise, setsDot }: Choice, dot: Value): Flow {
    for (const { pipeline, body } of branches) {
      const value = this.#evaluator.pipeline(pipeline, dot, true);
      if (isTruthy(value)) return this.#runAll(body, setsDot ? value : dot);
    }
    return this.#runAll(otherwise, dot);
  }

  #range({ pipeline, body, otherwise }: Range, dot: Value): Flow {
    const subject = this.#evaluator.pipeline(pipeline, dot);
    let isEmpty = true;
    for (const [key, item] of entriesOf(subject, pipeline.slots.length, this.#budget)) {
      isEmpty = false;
      this.#budget.spend(2);
      this.#evaluator.assign(pipeline.slots.at(-2), key);
      this.#evaluator.assign(pipeline.slots.at(-1), item);
      if (this.#runAll(body, item) === 'break') break;
    }
    return isEmpty ? this.#runAll(otherwise, dot) : 'next';
  }
}

function* entriesOf(subject: Value, variableCount: number, budget: Budget): Generator<[Value, Value]> {
  budget.spend(2);
  if (subject instanceof Map) {
    yield* sortedEntries(subject, budget);
  } else if (Array.isArray(subject)) {
    for (const [position, item] of subject.entries()) yield [BigInt(position), item];
  } else if (subject !== null) {
    const count = toInteger(subject, budget);
    if (count === undefined || variableCount > 1) {
      throw new Problem(
        'range cannot go over this value; make it a list or a map with splitList or fromJson',
      );
    }
    for (let position = 0n; position < count; position++) yield [position, position];
  }
}
