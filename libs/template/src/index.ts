export { Budget } from './budget.ts';
export { TemplateError } from './errors.ts';
export { parseTemplate, type Template } from './template.ts';
