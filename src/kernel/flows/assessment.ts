// Flight's limits, as governance plugs them in: all that stands against an action now.
import { lengthOf, pointAlong, polyline } from '../../geometry/polyline.js';
import type { Limits } from '../governance/proposal.js';
import { reason } from '../governance/reason.js';
import type { Action } from '../../schema/action.js';
import type { Contract } from '../../schema/contract.js';
import type { Flow, Reason } from '../../schema/flow.js';
import { isOnGround } from '../vehicle/state.js';
import { gateFacts } from '../gate/facts.js';
import { checkDescent, checkPath } from '../limits/airspace.js';
import { isOnGlobe } from '../limits/boundaries.js';
import { overLimit } from '../limits/over-limit.js';
import { type NavigationState, navigationState } from '../limits/navigation.js';
import { checkOwnReturn } from '../limits/own-return.js';
import type { Terms } from '../limits/terms.js';
import { chartOf } from '../limits/way.js';
import { mayCommand } from '../output/wire.js';
import { inWords } from '../supervisor/signals.js';
import { WAYS_TO_END_A_LATCH } from '../supervisor/view.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { batteryFindings } from './battery.js';
import { paceFor, timesLeftS } from './pace.js';
import { type Plan, planThrough } from './places.js';
import { planOf, restingPointNedM } from './plan.js';
import { resumedPlan } from './remainder.js';
import { swapBar } from './site.js';
import { pointAt } from './situation.js';
import type { ContractedAgent } from './state.js';
import { isWayOut, termsOf } from './table.js';
import { releaseFindings, turnFindings } from './turns.js';

export interface Assessment
  extends Limits<Action>, Pick<Flow, 'path' | 'planned_photos' | 'progress' | 'usage'> {
  plan: Plan;
}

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

/** The camera and the gimbal work on the ground too. */
function worksOnGround(action: Action): boolean {
  if (action.type === 'look') return action.heading_deg === undefined && !action.at;
  return action.type === 'takeoff' || action.type === 'photo';
}

function vehicleFindings(flight: Flight, { entry }: ContractedAgent, action: Action): Reason[] {
  if (isWayOut(action)) return [];
  const grounded = isOnGround(flight.vehicle) && !worksOnGround(action);
  const home = navigationState(flight)?.home;
  const looksAtGlobe = action.type === 'look' && action.at?.latitude_deg !== undefined;
  return [
    ...(grounded ? [reason('not_flyable', 'the vehicle is on the ground', 'take off first')] : []),
    ...(looksAtGlobe && home && !isOnGlobe(home)
      ? [reason('not_flyable', 'the vehicle has only a local position', 'give the place in metres')]
      : []),
    ...[swapBar(flight, entry.agent_id) ?? []].flat(),
    ...batteryFindings(flight, entry.contract),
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

function planFor(flight: Flight, agent: ContractedAgent, action: Action, here: NavigationState): Plan {
  const chart = chartOf(termsOf(flight, agent, action), here.home);
  if ('resume' in action && action.resume)
    return resumedPlan(flight, agent.entry.agent_id, action, restingPointNedM(here), chart);
  if (action.type !== 'rtl') return planOf(action, here, chart);
  if (isOnGround(flight.vehicle)) return planThrough([]);
  // In a hold it is the autopilot's Return, which goes around nothing.
  return gateFacts(flight).bar ? planThrough([[0, 0, here.positionNedM[2]]]) : planOf(action, here, chart);
}

/** In a hold any landing is better than none. */
function checkAirspace(flight: Flight, terms: Terms, { type }: Action, here: NavigationState, plan: Plan) {
  // The vehicle coasts to rest whatever the verdict, so only the way on from there is the action's doing.
  const from = restingPointNedM(here);
  const end = plan.targetsNedM.at(-1);
  const isHeld = gateFacts(flight).bar !== undefined;
  if (!end)
    return { findings: type === 'land' && !isHeld ? checkDescent(terms, here.home, from) : [], usage: {} };
  if (type === 'rtl' && isHeld)
    return {
      findings: flight.state.positionTrusted ? checkOwnReturn(flight, terms, here.home, from) : [],
      usage: {},
    };
  const { findings, usage } = checkPath(terms, here.home, [from, ...plan.targetsNedM]);
  return {
    findings: [
      ...findings,
      ...(type === 'rtl' || type === 'land' ? checkDescent(terms, here.home, end) : []),
    ],
    usage,
  };
}

/** A point that is not a number has been refused already, and can't be recorded. */
function describe(flight: Flight, terms: Terms, action: Action, here: NavigationState, plan: Plan) {
  const line = polyline([restingPointNedM(here), ...plan.targetsNedM]);
  if (plan.count === 0 || !Number.isFinite(lengthOf(line))) return {};
  const [durationS = 0] = timesLeftS(line, paceFor(terms, action, flight.autopilot));
  const photos = plan.shotsLeftM.map((leftM) => pointAt(pointAlong(line, lengthOf(line) - leftM)));
  return {
    path: line.points.map(pointAt),
    planned_photos: photos.length > 0 ? photos : undefined,
    progress: { waypoint: plan.first, of: plan.count, remaining_s: Math.round(durationS) },
  };
}

/** It changes nothing. `fixed` is the action's plan, where that was settled earlier. */
export function assess(step: Step, agent: ContractedAgent, action: Action, fixed?: Plan): Assessment {
  const idle = { isWayOut, plan: planThrough([]), path: [], usage: {} };
  if (action.type === 'release') return { ...idle, check: () => releaseFindings(step, agent.entry.agent_id) };
  const terms = termsOf(step, agent, action);
  const flight = flightOf(step);
  const here = flight && navigationState(flight);
  const plan = fixed?.count ? fixed : here ? planFor(flight, agent, action, here) : idle.plan;
  const airspace = here ? checkAirspace(flight, terms, action, here, plan) : { findings: [], usage: {} };
  const speed = checkSpeed(terms, action);
  const findings = [
    ...permissionFindings(terms, action),
    ...guardFindings(flight, action),
    ...turnFindings(step, agent, action.type),
    ...(flight ? vehicleFindings(flight, agent, action) : []),
    ...(plan.problem ? [plan.problem] : []),
    ...airspace.findings,
    ...speed.findings,
  ];
  return {
    ...idle,
    ...(here && describe(flight, terms, action, here, plan)),
    check: () => findings,
    plan,
    usage: { ...airspace.usage, ...speed.usage },
  };
}
