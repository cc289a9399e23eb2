export * from './ports.ts';
export * from './process-group.ts';
export { locatePrograms } from './programs/locate.ts';
export { locateMoto } from './programs/moto.ts';
export * from './sandbox.ts';
export * from './servers/aws.ts';
export { writeKubeconfig } from './servers/kubernetes.ts';
export * from './servers/stores.ts';
export * from './until.ts';
