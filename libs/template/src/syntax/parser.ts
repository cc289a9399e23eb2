import { errorAt } from '../errors.ts';
import { KIB, MAX_TEMPLATE_BYTES } from '../limits.ts';
import { toBytes } from '../values/utf8.ts';
import { Cursor } from './cursor.ts';
import { PipelineParser } from './pipeline-parser.ts';
import { Scope } from './scope.ts';
import type { Branch, Choice, Node, Range } from './tree.ts';

export function parse(source: string): Node[] {
  if (Buffer.byteLength(source) <= MAX_TEMPLATE_BYTES) return new Parser(source).template();
  throw errorAt(
    source,
    0,
    `the template is larger than ${MAX_TEMPLATE_BYTES / KIB} KiB; move text into a source`,
  );
}

class Parser {
  readonly #cursor: Cursor;
  readonly #scope = new Scope();
  readonly #pipelines: PipelineParser;
  #openLoops = 0;

  constructor(source: string) {
    this.#cursor = new Cursor(source);
    this.#pipelines = new PipelineParser(this.#cursor, this.#scope);
  }

  template(): Node[] {
    const nodes = this.#body();
    if (this.#cursor.peek().kind === 'end') return nodes;
    throw this.#cursor.unexpected(this.#cursor.peek(), 'remove it, or open an if, range or with before it');
  }

  /** Stops before the word `else` or `end`, or at the end of the source. */
  #body(): Node[] {
    return this.#scope.inBlock(() => {
      const nodes: Node[] = [];
      while (this.#cursor.peek().kind !== 'end') {
        const { kind, text, at } = this.#cursor.take();
        if (kind === 'text') nodes.push({ kind, at, text: toBytes(text) });
        else if (['else', 'end'].includes(this.#cursor.peek().text)) break;
        else nodes.push(this.#action());
      }
      return nodes;
    });
  }

  #action(): Node {
    const { text, at } = this.#cursor.peek();
    switch (text) {
      case 'if':
      case 'with':
        return this.#block(() => this.#choice(text, at));
      case 'range':
        return this.#block(() => this.#range(at));
      case 'break':
      case 'continue':
        if (this.#openLoops === 0)
          throw this.#cursor.error(at, `${text} is outside a range; move it into one`);
        this.#cursor.take();
        this.#cursor.expect('}}');
        return { kind: text, at };
      case 'define':
      case 'template':
      case 'block':
        throw this.#cursor.error(
          at,
          `${text} is not supported; write the text in place, or keep it in a variable`,
        );
      default:
        return this.#pipelines.pipeline('}}');
    }
  }

  #block(read: () => Node): Node {
    const { text, at } = this.#cursor.take();
    const node = this.#cursor.nested(at, () => this.#scope.inBlock(read));
    if (this.#cursor.peek().kind === 'end')
      throw this.#cursor.error(at, `this ${text} is not closed; add {{ end }}`);
    this.#cursor.expect('end');
    this.#cursor.expect('}}');
    return node;
  }

  #choice(keyword: 'if' | 'with', at: number): Choice {
    const branches: Branch[] = [];
    let hasElse: boolean;
    do {
      branches.push({ pipeline: this.#pipelines.pipeline('}}'), body: this.#body() });
      hasElse = this.#cursor.accept('else');
    } while (hasElse && this.#cursor.accept(keyword));
    return {
      kind: 'choice',
      at,
      setsDot: keyword === 'with',
      branches,
      otherwise: hasElse ? this.#otherwise() : [],
    };
  }

  #range(at: number): Range {
    const pipeline = this.#pipelines.pipeline('}}', true);
    this.#openLoops++;
    const body = this.#body();
    this.#openLoops--;
    return {
      kind: 'range',
      at,
      pipeline,
      body,
      otherwise: this.#cursor.accept('else') ? this.#otherwise() : [],
    };
  }

  #otherwise(): Node[] {
    this.#cursor.expect('}}');
    return this.#body();
  }
}
