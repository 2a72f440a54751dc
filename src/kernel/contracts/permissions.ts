import { reason } from '../governance/reason.js';
import type { Contract, Permission } from '../../schema/contract.js';
import type { Reason } from '../../schema/flow.js';

export const FLYING = [
  'setpoints',
  'takeoff',
  'goto',
  'missions',
  'rc_override',
  'unchecked_commands',
] as const;

/** One of `anyOf` is enough. `what` names a frame that needs more than its kind would suggest. */
export function checkPermission(
  { allowed_actions: allowed }: Contract,
  anyOf: readonly [Permission, ...Permission[]],
  what?: string,
): Reason[] {
  if (anyOf.some((permission) => allowed.includes(permission))) return [];
  const [needed] = anyOf;
  const problem = what
    ? `${what} cannot be checked, and ${needed} is not in allowed_actions`
    : `${needed} is not in allowed_actions`;
  const details = { rule: 'allowed_actions', limit: allowed.join(', '), value: needed };
  return [reason('action_not_allowed', problem, `have ${needed} added to the contract`, details)];
}
