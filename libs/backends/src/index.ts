export { ANY_ADDRESS, tenantGuard } from './address-guard.ts';
export * from './allowance.ts';
export * from './open.ts';
export * from './prefix.ts';
export type * from './provider.ts';
export * from './references.ts';
export * from './limiter.ts';
export * from './suspension.ts';
export * from './value.ts';
