import type { Action, Waypoint } from '../../schema/action.js';
import type { Reason } from '../../schema/flow.js';
import type { AgentContext } from '../../schema/views.js';
import type { Proposal } from './guard-client.js';

/** The guard judges a faster vehicle from where it would stop, which only the guard knows. */
const HOVERING_MPS = 0.4;
/** The context's figures are rounded. */
const ROUNDING_M = 0.05;

function overLimit(rule: string, limit: number | undefined, value: number, slack = 0): Reason[] {
  if (limit === undefined || !(value > limit + slack)) return [];
  const message = `${rule}: this asks for ${Number(value.toFixed(2))}, and the limit is ${limit}`;
  return [{ code: 'limit_exceeded', message, rule, limit, value }];
}

function placesOf(action: Action): Waypoint[] {
  // One that is resumed leaves out the waypoints that it has passed.
  if (action.type === 'route') return action.resume ? [] : action.waypoints;
  return action.type === 'goto' || action.type === 'takeoff' ? [action] : [];
}

const distanceM = (place: { north_of_home_m?: number | null; east_of_home_m?: number | null }) =>
  Math.hypot(place.north_of_home_m ?? NaN, place.east_of_home_m ?? NaN);

/** A vehicle that is beyond a limit may move back toward it, so only one that hovers inside is checked. */
function placeFindings({ contract, vehicle }: AgentContext, action: Action): Reason[] {
  const velocity = [vehicle.velocity_north_mps, vehicle.velocity_east_mps, vehicle.velocity_up_mps];
  const isHovering = Math.hypot(...velocity.map((mps) => mps ?? NaN)) < HOVERING_MPS;
  if (!isHovering || Number.isNaN(distanceM(vehicle))) return [];
  const check = (
    rule: 'max_altitude_above_home_m' | 'max_distance_from_home_m',
    nowM: number,
    askedM: number[],
  ) => {
    const furthestM = Math.max(...askedM.filter(Number.isFinite));
    return nowM <= (contract[rule] ?? NaN) ? overLimit(rule, contract[rule], furthestM, ROUNDING_M) : [];
  };
  const places = placesOf(action);
  const altitudesM = places.map((place) => place.altitude_above_home_m);
  return [
    ...check('max_altitude_above_home_m', vehicle.altitude_above_home_m ?? NaN, altitudesM),
    ...check('max_distance_from_home_m', distanceM(vehicle), places.map(distanceM)),
  ];
}

/**
 * Reasons that the guard would give for this proposal in this context, found without asking it, so without
 * spending an escalation. It is advice: it skips zones, fences and much else, so no reason is no promise.
 */
export function selfCheck(context: AgentContext, proposal: Proposal): Reason[] {
  const { contract, suspension } = context;
  const { action, confidence } = proposal;
  const when = (applies: boolean, finding: Reason) => (applies ? [finding] : []);
  const isWayOut = ['stop', 'land', 'rtl'].includes(action.type);
  const speedRule = action.type === 'takeoff' ? 'max_climb_rate_mps' : 'max_speed_mps';
  return [
    ...when(suspension !== null, { code: 'agent_suspended', message: 'the agent is suspended' }),
    ...when(contract.role === 'MONITOR', {
      code: 'action_not_allowed',
      rule: 'role',
      message: 'a MONITOR only reads',
    }),
    ...when(contract.role === 'STRATEGIST', {
      code: 'role_escalates',
      rule: 'role',
      message: 'every proposal of a STRATEGIST escalates',
    }),
    ...when(proposal.mission_context_hash !== context.mission_context_hash, {
      code: 'mission_hash_mismatch',
      rule: 'mission_context_hash',
      message: "mission_context_hash is not the context's",
    }),
    ...when(action.type !== 'release' && !contract.allowed_actions.includes(action.type), {
      code: 'action_not_allowed',
      rule: 'allowed_actions',
      message: `${action.type} is not in allowed_actions`,
    }),
    ...when(!isWayOut && !((confidence ?? NaN) >= contract.escalate_on_uncertainty), {
      code: 'low_confidence',
      rule: 'escalate_on_uncertainty',
      message: `confidence is ${confidence ?? 'missing'}, and must be ${contract.escalate_on_uncertainty} or more`,
    }),
    ...overLimit(speedRule, contract[speedRule], ('speed_mps' in action ? action.speed_mps : undefined) ?? 0),
    ...placeFindings(context, action),
  ];
}
