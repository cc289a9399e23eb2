export { Counter, Gauge, Histogram, type Registry } from 'prom-client';
export * from './http-client.ts';
export * from './log.ts';
export * from './service.ts';
export * from './settings.ts';
export * from './waiting.ts';
