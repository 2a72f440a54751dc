// Flight's limits, as governance plugs them in: all that stands against an action now.
import type { Vector3 } from '../../geometry/vector.js';
import type { Limits } from '../governance/proposal.js';
import { reason } from '../governance/reason.js';
import type { Action } from '../../schema/action.js';
import type { Contract } from '../../schema/contract.js';
import type { Flow, Reason } from '../../schema/flow.js';
import { isOnGround } from '../vehicle/state.js';
import { gateFacts } from '../gate/facts.js';
import { checkPath } from '../limits/airspace.js';
import { overLimit } from '../limits/over-limit.js';
import { batteryPercent, navigationState } from '../limits/navigation.js';
import { mayCommand } from '../output/wire.js';
import { inWords } from '../supervisor/signals.js';
import { WAYS_TO_END_A_LATCH } from '../supervisor/view.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { executingFlow } from './table.js';
import type { ContractedAgent } from './state.js';
import { restingPointNedM, targetsOf } from './plan.js';
import { pointAt } from './situation.js';

/** A link with no contract has the vehicle for this long after it last moved it. */
const UNBOUND_TURN_S = 1;

export interface Assessment extends Limits<Action>, Pick<Flow, 'path' | 'usage'> {
  targetsNedM: Vector3[];
}

export const isWayOut = ({ type }: Action): boolean => type === 'stop' || type === 'land' || type === 'rtl';

function permissionFindings({ allowed_actions: allowed }: Contract, { type }: Action): Reason[] {
  if (allowed.includes(type)) return [];
  const limit = allowed.join(', ');
  const remedy = limit ? `use one of ${limit}` : 'the contract allows none';
  const details = { rule: 'allowed_actions', limit, value: type };
  return [reason('action_not_allowed', `${type} is not in allowed_actions`, remedy, details)];
}

/** Why the gate would not let the action be flown. It lets a landing through a hold, but never past a pilot. */
function whyBarred(flight: Flight | undefined, { type }: Action): string | undefined {
  if (!flight) return 'no autopilot has been found';
  if (!mayCommand(flight)) return 'the guard only monitors, and flies nothing';
  const { bar, agentIsFlying, positionTrusted, landing } = gateFacts(flight);
  if (agentIsFlying && type === 'land') return undefined;
  if (agentIsFlying && type === 'rtl' && bar && positionTrusted && !landing) return undefined;
  if (bar)
    return `the guard's decision is ${flight.state.decision}: ${flight.state.notReady ?? inWords(bar)}`;
  return type === 'land' || navigationState(flight) ? undefined : 'home or the global position is not known';
}

function guardFindings(flight: Flight | undefined, action: Action): Reason[] {
  const why = whyBarred(flight, action);
  const isLatched = flight && gateFacts(flight).bar === 'latched';
  const remedy = isLatched ? WAYS_TO_END_A_LATCH : 'wait until the guard proceeds';
  return why === undefined ? [] : [reason('guard_not_proceeding', why, remedy)];
}

export function busy(flyer: string): Reason {
  return reason('vehicle_busy', `${flyer} has the vehicle`, 'wait until it has finished', { value: flyer });
}

function turnFindings(step: Step, { entry }: ContractedAgent, { type }: Action): Reason[] {
  if (entry.contract.allowed_while_another_flies.some((allowed) => allowed === type)) return [];
  const flyer = executingFlow(step)?.flow.agent_id;
  if (flyer !== undefined) return flyer === entry.agent_id ? [] : [busy(flyer)];
  const isTaken = step.nowS - step.state.flowTable.unboundMotionS < UNBOUND_TURN_S;
  return isTaken ? [busy('a MAVLink agent with no contract')] : [];
}

export function batteryFindings(flight: Flight, { min_battery_percent: limit }: Contract): Reason[] {
  const percent = batteryPercent(flight) ?? NaN;
  if (limit === undefined || percent >= limit) return [];
  return [overLimit('min_battery_percent', limit, 'the battery is at', percent, 'land or return')];
}

function vehicleFindings(flight: Flight, contract: Contract, action: Action): Reason[] {
  if (isWayOut(action)) return [];
  const grounded = isOnGround(flight.vehicle) && action.type !== 'takeoff';
  return [
    ...(grounded ? [reason('not_flyable', 'the vehicle is on the ground', 'take off first')] : []),
    ...batteryFindings(flight, contract),
  ];
}

/** A take-off's speed is a climb rate. Any other action is slowed to the climb rate that it may have. */
function checkSpeed(contract: Contract, action: Action): ReturnType<typeof checkPath> {
  const rule = action.type === 'takeoff' ? 'max_climb_rate_mps' : 'max_speed_mps';
  const [limit, speedMps] = [contract[rule], 'speed_mps' in action ? action.speed_mps : undefined];
  if (limit === undefined || speedMps === undefined) return { findings: [], usage: {} };
  const remedy = `ask for a speed_mps of at most ${limit}`;
  const findings = speedMps <= limit ? [] : [overLimit(rule, limit, 'speed_mps is', speedMps, remedy)];
  return { findings, usage: { [rule]: speedMps / limit } };
}

/** `fixedNedM` is the action's targets, where they were settled earlier. */
export function assess(
  step: Step,
  agent: ContractedAgent,
  action: Action,
  fixedNedM: Vector3[] = [],
): Assessment {
  const { contract } = agent.entry;
  const flight = flightOf(step);
  const here = flight && navigationState(flight);
  const planned = here && !(action.type === 'rtl' && isOnGround(flight.vehicle));
  const targetsNedM = fixedNedM.length > 0 || !planned ? fixedNedM : targetsOf(action, here, contract);
  const flies = here !== undefined && targetsNedM.length > 0;

  // The vehicle coasts to rest whatever the verdict, so only the way on from there is the action's doing.
  const pathNedM = flies ? [restingPointNedM(here), ...targetsNedM] : [];
  const airspace = flies ? checkPath(contract, here.home, pathNedM) : { findings: [], usage: {} };
  const speed = checkSpeed(contract, action);
  const findings = [
    ...permissionFindings(contract, action),
    ...guardFindings(flight, action),
    ...turnFindings(step, agent, action),
    ...(flight ? vehicleFindings(flight, contract, action) : []),
    ...airspace.findings,
    ...speed.findings,
  ];
  return {
    check: () => findings,
    isWayOut,
    targetsNedM,
    path: pathNedM.map(pointAt),
    usage: { ...airspace.usage, ...speed.usage },
  };
}
