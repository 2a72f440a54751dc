// `baudguard/client`
export type { Action } from '../../schema/action.js';
export type { ApiContext as Context, ApiFlow as Flow } from '../../schema/api.js';
export type { Reason } from '../../schema/flow.js';
export { GuardClient, type Proposal } from './guard-client.js';
export { GuardError } from './guard-error.js';
export { selfCheck } from './self-check.js';
