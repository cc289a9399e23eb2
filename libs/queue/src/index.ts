export * from './job.ts';
export * from './work-queue.ts';
