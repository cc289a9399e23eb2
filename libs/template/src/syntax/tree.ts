import type { TemplateFunction } from '../functions/call.ts';
import type { Bytes, Value } from '../values/value.ts';

/** Variables are numbered as they are declared. This one is `$`. */
export const ROOT_SLOT = 0;

/** Everywhere in the tree, `at` is an offset into the source. */
export interface Field {
  readonly at: number;
  readonly name: string;
  readonly key: Bytes;
}

export interface FunctionCall {
  readonly kind: 'call';
  readonly at: number;
  readonly name: string;
  readonly callee: TemplateFunction;
  readonly operands: readonly Expression[];
}

export interface Pipeline {
  readonly kind: 'pipeline';
  readonly at: number;
  /** The variables that it declares or assigns. */
  readonly slots: readonly number[];
  readonly head: Expression;
  readonly stages: readonly FunctionCall[];
}

export type Expression =
  | { readonly kind: 'literal'; readonly at: number; readonly value: Value }
  | { readonly kind: 'dot'; readonly at: number }
  | { readonly kind: 'variable'; readonly at: number; readonly slot: number }
  | {
      readonly kind: 'chain';
      readonly at: number;
      readonly base: Expression;
      readonly fields: readonly Field[];
    }
  | FunctionCall
  | Pipeline;

export interface Branch {
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
}

/** An `if` or a `with`, and each `else if` or `else with` after it. */
export interface Choice {
  readonly kind: 'choice';
  readonly at: number;
  readonly setsDot: boolean;
  readonly branches: readonly Branch[];
  readonly otherwise: readonly Node[];
}

export interface Range extends Branch {
  readonly kind: 'range';
  readonly at: number;
  readonly otherwise: readonly Node[];
}

export type Node =
  | { readonly kind: 'text'; readonly at: number; readonly text: Bytes }
  | { readonly kind: 'break' | 'continue'; readonly at: number }
  | Pipeline
  | Choice
  | Range;
