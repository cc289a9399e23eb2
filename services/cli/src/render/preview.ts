import {
  isMerging,
  keyOf,
  quote,
  quoteAll,
  recipeOf,
  secretOf,
  type SecretSync,
  type Source,
  SyncFailure,
  targetOf,
} from '@freshet/api';
import { Allowance, type Value } from '@freshet/backends/values';
import {
  compose,
  type Composed,
  extractorFor,
  generatePassword,
  labelled,
  labelOf,
  shaperFor,
} from '@freshet/content';
import { composeWithPlaceholders, type Draft, placeholdersFor } from './placeholders.ts';
import { namesOf, type Samples } from './samples.ts';

/** What stands in for the value of a source. */
interface StandIn extends Omit<Draft, 'data'> {
  value: Value;
}

/** Runs the syncer's stages, with samples in place of its reads. */
export class Previewer {
  readonly #done = new Map<SecretSync, Draft>();

  constructor(
    private readonly syncs: readonly SecretSync[],
    private readonly secrets: ReadonlyMap<string, Composed>,
    private readonly samples: Samples,
  ) {}

  /** Fails with the SyncFailure that the status would show. `readers` are the objects that wait for this one. */
  async preview(sync: SecretSync, readers: readonly SecretSync[] = []): Promise<Draft> {
    if (readers.includes(sync))
      throw new SyncFailure('Cycle', 'it feeds itself; change a source or a target to break the cycle');
    // Every copy of a generated password must be the same.
    const draft = this.#done.get(sync) ?? (await this.#draft(sync, [...readers, sync]));
    this.#done.set(sync, draft);
    return draft;
  }

  async #draft(sync: SecretSync, readers: readonly SecretSync[]): Promise<Draft> {
    const shape = await shaperFor(sync);
    const allowance = new Allowance();
    const parts: Draft[] = [];
    for (const source of sync.spec.sources) {
      const label = labelOf(sync, source);
      try {
        const extract = await extractorFor(sync, source);
        if (this.samples.isAbsent(sync, source)) {
          if (!source.optional)
            throw new SyncFailure(
              'SourceNotFound',
              'its sample is null; give it a value, or mark the source optional',
            );
          parts.push({ data: new Map(), notes: [] });
          continue;
        }
        const { value, notes, ...facts } = await this.#standIn(sync, source, readers);
        parts.push({
          ...facts,
          data: extract(value, allowance),
          notes: notes.map((note) => `${label} ${note}`),
        });
      } catch (error) {
        throw labelled(label, error);
      }
    }
    if (parts.some(({ hasPlaceholders }) => hasPlaceholders)) return composeWithPlaceholders(sync, parts);
    return { ...compose(sync, parts, shape), notes: parts.flatMap(({ notes }) => notes) };
  }

  async #standIn(sync: SecretSync, source: Source, readers: readonly SecretSync[]): Promise<StandIn> {
    const sample = this.samples.of(sync, source);
    if (sample) return { value: sample, notes: [] };
    if (source.generate) return { value: generatePassword(recipeOf(source.generate.password)), notes: [] };

    const ref = secretOf(sync, source);
    const secret = ref && (await this.#secret(keyOf(ref), readers));
    if (secret)
      return secret.hasPlaceholders
        ? withPlaceholders(source, secret)
        : { ...secret, value: [...secret.data] };

    const { properties } = this.samples;
    if (properties.length > 0 && source.as === undefined)
      return {
        value: properties,
        notes: [
          `has no sample of its own, and takes ${quoteAll(properties.map(([name]) => name))} as its properties`,
        ],
      };
    const [name = ''] = namesOf(sync, source);
    const standIn = withPlaceholders(source, { data: new Map(), mayHaveMoreKeys: true, notes: [] });
    const effect = standIn.mayHaveMoreKeys ? 'its keys are not known' : 'it gives placeholders';
    return { ...standIn, notes: [`has no sample, so ${effect}; add ${quote(name)} to --values`] };
  }

  /** A Secret of the input, as the SecretSyncs of the input leave it. */
  async #secret(key: string, readers: readonly SecretSync[]): Promise<Draft | undefined> {
    const given = this.secrets.get(key);
    const writers = this.syncs.filter((sync) => keyOf(targetOf(sync)) === key);
    const layers: Draft[] = given ? [{ ...given, notes: [] }] : [];
    for (const writer of writers) layers.push(await this.preview(writer, readers));
    if (layers.length === 0) return undefined;

    const mayHaveMoreKeys =
      (!given && writers.every(isMerging)) || layers.some((layer) => layer.mayHaveMoreKeys);
    return {
      type: layers.findLast(({ type }) => type)?.type,
      data: new Map(layers.flatMap(({ data }) => [...data])),
      hasPlaceholders: mayHaveMoreKeys || layers.some((layer) => layer.hasPlaceholders),
      mayHaveMoreKeys,
      notes: [],
    };
  }
}

function withPlaceholders(source: Source, known: Draft): StandIn {
  return {
    ...known,
    value: placeholdersFor(source, known),
    hasPlaceholders: true,
    mayHaveMoreKeys: known.mayHaveMoreKeys && source.as === undefined && !source.select,
  };
}
