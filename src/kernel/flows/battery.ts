// What the battery allows: the contract's minimum, and what the way home needs. low-battery.ts acts on it.
import { polyline } from '../../geometry/polyline.js';
import { distance, type Vector3 } from '../../geometry/vector.js';
import type { Contract } from '../../schema/contract.js';
import type { BatteryState, Reason } from '../../schema/flow.js';
import { reason } from '../governance/reason.js';
import { batteryPercent, navigationState } from '../limits/navigation.js';
import { overLimit } from '../limits/over-limit.js';
import { chartOf, wayHome } from '../limits/way.js';
import { type Flight, flightOf, type Step } from '../step.js';
import { drainRates } from './drain.js';
import { paceFor, timesLeftS } from './pace.js';
import type { ContractedAgent } from './state.js';
import { agentOnceNamed, executingFlow, termsOf } from './table.js';

/** A reading must stay low for this long, since a gauge sags in a climb. */
export const LOW_FOR_S = 5;
/** To be left after the landing. */
const RESERVE_PERCENT = 5;
/** For a headwind, and for the time that it takes to decide and to turn. */
const SAFETY_FACTOR = 1.3;
/** Under this, any drain that has been measured is believed. */
const LOWER_HALF_PERCENT = 45;
/** ArduCopter's LAND_ALT_LOW and LAND_SPEED, and a little under its WPNAV_SPEED_DN. PX4 lands faster. */
const [SLOW_LANDING_M, SLOW_LANDING_MPS, FAST_LANDING_MPS] = [10, 0.5, 1.3];
const PLAN_EVERY_S = 2;
const PLAN_EVERY_M = 1;

export function landingS([, , downM]: Vector3): number {
  const heightM = Math.max(0, -downM);
  return (
    Math.min(heightM, SLOW_LANDING_M) / SLOW_LANDING_MPS +
    Math.max(0, heightM - SLOW_LANDING_M) / FAST_LANDING_MPS
  );
}

/**
 * The agent that flew last, even if it has been removed since. Where none is known to have, the one with the
 * highest minimum answers for the flight. Undefined after a link with no contract.
 */
export function batteryAgent(step: Step): ContractedAgent | undefined {
  const { flownBy, agents, departed, removed } = step.state.flowTable;
  const flyer = flownBy === undefined ? undefined : agentOnceNamed(step, flownBy);
  if (flyer || (flownBy !== undefined && !removed.includes(flownBy))) return flyer;
  const minimum = ({ entry }: ContractedAgent) => entry.contract.min_battery_percent ?? 0;
  const strictest = (some: ContractedAgent[]) =>
    some
      .filter(({ entry }) => entry.contract.role !== 'MONITOR')
      .toSorted((a, b) => minimum(b) - minimum(a))[0];
  return strictest(agents) ?? strictest(departed);
}

/** Call each cycle in flight. Without a position the last way stands. */
export function planWayHome(flight: Flight, agent: ContractedAgent): void {
  const { battery } = flight.state.flowTable;
  const here = navigationState(flight);
  if (!here) return;
  const from = here.positionNedM;
  const { way } = battery;
  if (way && (flight.nowS - way.atS < PLAN_EVERY_S || distance(way.fromNedM, from) < PLAN_EVERY_M)) return;
  const terms = termsOf(flight, agent, { type: 'rtl' });
  const targetsNedM = wayHome(chartOf(terms, here.home), from);
  const pace = paceFor(terms, { type: 'rtl' }, flight.autopilot);
  const [flyingS = 0] = timesLeftS(polyline([from, ...(targetsNedM ?? [])]), pace);
  battery.way = {
    atS: flight.nowS,
    fromNedM: from,
    targetsNedM,
    durationS: flyingS + landingS(targetsNedM?.at(-1) ?? from),
  };
}

/** `needed` has a margin and a reserve, and `least` has neither. With no way home they are a landing's. NaN on the ground. */
export function batteryNeeds(flight: Flight): { needed: number; least: number } {
  const { way, drain } = flight.state.flowTable.battery;
  const { measured, plausible } = drainRates(drain, flight.nowS);
  const rate = (batteryPercent(flight) ?? NaN) < LOWER_HALF_PERCENT ? measured : plausible;
  const durationS = way?.durationS ?? NaN;
  return {
    needed: Math.min(100, RESERVE_PERCENT + SAFETY_FACTOR * rate * durationS),
    least: plausible * durationS,
  };
}

/** An operator may lift this one. */
export function minimumFindings(flight: Flight, { min_battery_percent: limit }: Contract): Reason[] {
  const percent = batteryPercent(flight);
  if (limit === undefined || percent === undefined || percent > limit) return [];
  return [overLimit('min_battery_percent', limit, 'the battery is at', percent, 'land or return')];
}

/** What the battery has against new work. */
export function batteryFindings(flight: Flight, contract: Contract): Reason[] {
  const [percent, rule, limit] = [
    batteryPercent(flight),
    'min_battery_percent',
    contract.min_battery_percent,
  ];
  if (percent === undefined && limit !== undefined) {
    const problem = `${rule}: the autopilot reports no battery level, and the limit is ${limit}`;
    return [reason('battery_unknown', problem, 'land or return', { rule, limit, value: null })];
  }
  // A vehicle that has no gauge at all flies under a contract that asks for none, and is warned of.
  if (percent === undefined && flight.state.flowTable.hasGauge) {
    const problem = 'the autopilot no longer reports a battery level';
    return [
      reason('battery_unknown', problem, 'land or return', { rule: 'way_home', limit: null, value: null }),
    ];
  }
  const findings = minimumFindings(flight, contract);
  const isComingDown = executingFlow(flight)?.flow.source === 'battery' && findings.length === 0;
  const isNeeded = flight.nowS - (flight.state.flowTable.battery.sinceS.needed ?? Infinity) >= LOW_FOR_S;
  if (!isNeeded && !isComingDown) return findings;
  const { needed } = batteryNeeds(flight);
  const details = { rule: 'way_home', limit: Math.ceil(needed) || null, value: percent ?? null };
  return [
    ...findings,
    reason('battery_low', 'the battery is kept for the way home', 'land or return', details),
  ];
}

/** As people are shown it. */
export function batteryOf(step: Step): BatteryState {
  const flight = flightOf(step);
  const { minimum, needed } = step.state.flowTable.battery.sinceS;
  return {
    percent: (flight && batteryPercent(flight)) ?? null,
    minimum_percent: batteryAgent(step)?.entry.contract.min_battery_percent ?? null,
    needed_percent: (flight && Math.ceil(batteryNeeds(flight).needed)) || null,
    is_low: (minimum ?? needed) !== undefined,
  };
}
