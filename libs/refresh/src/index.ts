export * from './metrics.ts';
export * from './plan.ts';
