export * from './job.ts';
export * from './memory-limiter.ts';
export * from './work-queue.ts';
