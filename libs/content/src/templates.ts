import { quote, type SecretSync, SyncFailure } from '@freshet/api';
import type { TemplateError } from '@freshet/template';
import type { Data } from './extract.ts';

/** Gives the Secret's data from the sources' keys. */
export type Shaper = (sourceData: Data) => Data;

export class TemplateFailure extends SyncFailure {
  constructor(
    /** The key of the Secret whose template failed. */
    readonly key: string,
    readonly error: TemplateError,
  ) {
    super('TemplateError', `Template ${quote(key)}, ${error.message}`);
  }
}

/** Fails if a template is wrong in itself, which needs no read to find out. */
export async function shaperFor({ spec: { target } }: SecretSync): Promise<Shaper> {
  if (!target?.template) return (data) => data;
  const templating = await import('@freshet/template');

  const about = <T>(key: string, step: () => T): T => {
    try {
      return step();
    } catch (error) {
      throw error instanceof templating.TemplateError ? new TemplateFailure(key, error) : error;
    }
  };
  const templates = Object.entries(target.template).map(([key, text]) => ({
    key,
    template: about(key, () => templating.parseTemplate(text)),
  }));

  return (data) => {
    const budget = new templating.Budget();
    const rendered = templates.map(
      ({ key, template }) => [key, about(key, () => template.render(data, budget))] as const,
    );
    return new Map([...(target.keepSourceKeys ? data : []), ...rendered]);
  };
}
