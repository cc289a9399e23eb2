export * from './ports.ts';
export * from './process-group.ts';
export { locatePrograms } from './programs/locate.ts';
export * from './sandbox.ts';
export { writeKubeconfig } from './servers/kubernetes.ts';
export * from './servers/stores.ts';
export * from './until.ts';
