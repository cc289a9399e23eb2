/** What can be told from a backend's spec alone. Nothing that is exported here can open a provider. */
export * from './id-matching.ts';
export * from './references.ts';
export * from './schema.ts';
export * from './suspension.ts';
