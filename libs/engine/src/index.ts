export * from './engine.ts';
export type * from './kind.ts';
export * from './metrics.ts';
export * from './notices.ts';
export * from './reporter.ts';
