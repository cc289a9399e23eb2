export { convert } from './convert.ts';
export { KES_VARIABLES, type Options } from './options.ts';
export type { Finding } from './report.ts';
export { type InputFile, type Parsed, readObjects, syntaxFaultOf } from './text/read.ts';
export { toYaml } from './text/write.ts';
