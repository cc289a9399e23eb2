/** Fails to compile when a type in messages.ts and its schema differ. */
import type * as api from '@freshet/api';
import type { CancelMessage, DueRequest, FreshetEvent } from './messages.ts';

type Complete<T> = T extends object ? { [K in keyof T]-?: Complete<T[K]> } : T;
type Same<A, B> = [Complete<A>, Complete<B>] extends [Complete<B>, Complete<A>] ? true : false;

true satisfies Same<DueRequest, api.DueRequest>;
true satisfies Same<CancelMessage, api.CancelRequest>;
true satisfies Same<FreshetEvent, api.CloudEvent>;
