export * from './detect.ts';
export * from './stated.ts';
