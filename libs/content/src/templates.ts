import { quote, type SecretSync, SyncFailure } from '@freshet/api';
import type { Data } from './extract.ts';

/** Gives the Secret's data from the sources' keys. */
export type Shaper = (sourceData: Data) => Data;

/** Fails if a template is wrong in itself, which needs no read to find out. */
export async function shaperFor({ spec: { target } }: SecretSync): Promise<Shaper> {
  if (!target?.template) return (data) => data;
  const { Budget, parseTemplate, TemplateError } = await import('@freshet/template');

  const about = <T>(key: string, step: () => T): T => {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      throw new SyncFailure('TemplateError', `Template ${quote(key)}, ${error.message}`);
    }
  };
  const templates = Object.entries(target.template).map(([key, text]) => ({
    key,
    template: about(key, () => parseTemplate(text)),
  }));

  return (data) => {
    const budget = new Budget();
    const rendered = templates.map(
      ({ key, template }) => [key, about(key, () => template.render(data, budget))] as const,
    );
    return new Map([...(target.keepSourceKeys ? data : []), ...rendered]);
  };
}
