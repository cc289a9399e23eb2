import type { RequeueRequest } from '@freshet/api';

export interface RequeueFlags extends Omit<RequeueRequest, 'name' | 'rotate' | 'version'> {
  rotate?: boolean;
  sourceVersion?: string;
  cancel?: string;
  allNamespaces?: boolean;
  in?: string;
  wait?: boolean;
  timeout: string;
  json?: boolean;
}
