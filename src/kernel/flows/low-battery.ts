// A low battery brings the vehicle home, or down. Over a human, a failsafe or a landing the guard only warns.
import { gateFacts } from '../gate/facts.js';
import { reason } from '../governance/reason.js';
import { batteryPercent, navigationState } from '../limits/navigation.js';
import { announce } from '../output/notices.js';
import { mayCommand } from '../output/wire.js';
import { type Flight, isDue, record } from '../step.js';
import { isOnGround } from '../vehicle/state.js';
import {
  batteryAgent,
  batteryNeeds,
  batteryOf,
  landingS,
  LOW_FOR_S,
  minimumFindings,
  planWayHome,
} from './battery.js';
import { drainRates, noteReading } from './drain.js';
import { abort } from './lifecycle.js';
import { flyOwn, type OwnAction, weigh, weighLanding } from './own-flows.js';
import { paceFor } from './pace.js';
import { isEnding } from './run.js';
import { type BatteryWatch, type ContractedAgent, newBatteryWatch } from './state.js';
import { executingFlow, liftedBy } from './table.js';

/** SYS_STATUS comes once a second, and a quarter as often during an ArduCopter's parameter download. */
const FRESH_S = 4.5;
/** An operator who has been asked about the minimum gets this long before the vehicle turns for home. */
const RULING_S = 10;
const [WARNING_EVERY_S, RECORD_EVERY_S] = [30, 1];
/** Clear ground that is this near is flown to, whatever the gauge says. */
const SIDESTEP_S = 10;

const isMinimum = ({ rule }: { rule?: string }) => rule === 'min_battery_percent';

/** Times are the readings' own, so that one low reading does not grow old and count as many. */
function watchReadings(flight: Flight, agent: ContractedAgent): void {
  const { battery } = flight.state.flowTable;
  const { atS = NaN, percent = NaN } = flight.vehicle.battery ?? {};
  const isFresh = flight.nowS - atS <= FRESH_S && percent >= 0;
  if (isFresh) noteReading(battery.drain, percent, atS);
  const { needed, least } = batteryNeeds(flight);
  const open = executingFlow(flight);
  const isLifted = open !== undefined && liftedBy(open).some(isMinimum);
  const since = (isLow: boolean, key: keyof BatteryWatch['sinceS']) =>
    isFresh && isLow ? (battery.sinceS[key] ?? atS) : undefined;
  battery.sinceS = {
    minimum: since(!isLifted && minimumFindings(flight, agent.entry.contract).length > 0, 'minimum'),
    needed: since(percent <= needed, 'needed'),
    least: since(percent < least, 'least'),
  };
}

function lowForS({ state, vehicle }: Flight, key: keyof BatteryWatch['sinceS']): number {
  return (vehicle.battery?.atS ?? NaN) - (state.flowTable.battery.sinceS[key] ?? NaN);
}

function whyLow(flight: Flight, { entry }: ContractedAgent): string | undefined {
  if (lowForS(flight, 'needed') >= LOW_FOR_S)
    return `the way home needs ${Math.ceil(batteryNeeds(flight).needed)}%`;
  const isAsked = flight.state.flowTable.open.some(
    ({ flow }) => flow.state === 'ESCALATED' && flow.reasons.some(isMinimum),
  );
  if (!(lowForS(flight, 'minimum') >= (isAsked ? RULING_S : LOW_FOR_S))) return undefined;
  return `min_battery_percent of ${entry.agent_id} is ${entry.contract.min_battery_percent ?? 0}`;
}

/** Whether the vehicle is an agent's, and nothing is bringing it down already. */
function isOursToEnd(flight: Flight): boolean {
  const { vehicle, autopilot } = flight;
  const { agentIsFlying, landing } = gateFacts(flight);
  const isComingDown =
    landing || autopilot.modeKind(vehicle.mode) === 'return' || isEnding(executingFlow(flight)?.run);
  return (
    mayCommand(flight) &&
    agentIsFlying &&
    flight.state.notReady === undefined &&
    !vehicle.failsafe &&
    !isComingDown
  );
}

/** A return that is slower than the guard's own would need more than was reckoned. */
function isOnItsWay(flight: Flight, { entry: { contract } }: ContractedAgent): boolean {
  const action = executingFlow(flight)?.flow.action;
  const speedMps = (each: typeof action & object) => paceFor(contract, each, flight.autopilot).speedMps;
  return action?.type === 'rtl' && speedMps(action) >= speedMps({ type: 'rtl' });
}

/** Why the vehicle must land where it is, if it must. */
function whyNotHome(flight: Flight): string | undefined {
  if (gateFacts(flight).bar) return 'the guard is holding';
  if (flight.state.flowTable.battery.failures > 0) return 'the way home could not be flown';
  return lowForS(flight, 'least') >= LOW_FOR_S ? 'home is out of its reach' : undefined;
}

/** Beside any zone below, unless that way has failed too, or the battery would run out on it. */
function landing(flight: Flight, agent: ContractedAgent): OwnAction {
  const { failures, drain } = flight.state.flowTable.battery;
  const aside = failures < 2 ? weighLanding(flight, agent) : undefined;
  const { progress, plan } = aside?.assessment ?? {};
  const [flyingS, end] = [progress?.remaining_s ?? 0, plan?.targetsNedM.at(-1)];
  const least = end ? drainRates(drain, flight.nowS).plausible * (flyingS + landingS(end)) : 0;
  const isInReach = flyingS <= SIDESTEP_S || (batteryPercent(flight) ?? 0) >= least;
  return aside && isInReach ? aside : weigh(flight, agent, 'land');
}

function bringDown(flight: Flight, agent: ContractedAgent, headline: string, why: string): void {
  const older = executingFlow(flight);
  if (older?.flow.source === 'battery' && older.flow.action?.type === 'land' && !gateFacts(flight).bar)
    return;
  const notHome = whyNotHome(flight);
  if (notHome === undefined && isOnItsWay(flight, agent)) return;
  const home = notHome === undefined ? weigh(flight, agent, 'rtl') : undefined;
  const goesHome = home?.objections.every(({ code }) => code === 'vehicle_busy') === true;
  const own = goesHome ? home : landing(flight, agent);
  const where = own.assessment.plan.count > 0 ? 'clear of the zone' : 'here';
  const message = goesHome
    ? `${headline}, returning home; ${why}`
    : `${headline}, landing ${where}; ${why}, and ${notHome ?? 'no way home keeps to the limits'}`;
  announce(flight, 'critical', goesHome ? 'battery_return' : 'battery_landing', message);
  if (older)
    abort(flight, older, [reason('battery_low', message, 'change the battery, and go on with resume')]);
  flyOwn(flight, agent, 'battery', own);
}

/** Once each time, since nothing else shows that the guard can't bring the vehicle home. */
function warnIfUnknown(flight: Flight): void {
  const { battery } = flight.state.flowTable;
  if (batteryPercent(flight) !== undefined) battery.unknown = undefined;
  else if (!navigationState(flight)) battery.unknown &&= { ...battery.unknown, sinceS: flight.nowS };
  else battery.unknown ??= { sinceS: flight.nowS, isTold: false };
  if (!battery.unknown || battery.unknown.isTold || flight.nowS - battery.unknown.sinceS < LOW_FOR_S) return;
  battery.unknown.isTold = true;
  const message = 'battery level unknown; the guard cannot bring the vehicle home before it is empty';
  announce(flight, 'warning', 'battery_unknown', message);
}

/** Call each cycle. */
export function reviewBattery(flight: Flight): void {
  const { flowTable } = flight.state;
  const agent = batteryAgent(flight);
  flowTable.hasGauge ||= batteryPercent(flight) !== undefined;
  if (isOnGround(flight.vehicle) || !agent) {
    flowTable.battery = newBatteryWatch();
    return;
  }
  planWayHome(flight, agent);
  watchReadings(flight, agent);
  warnIfUnknown(flight);
  if (isDue(flight, 'battery record', RECORD_EVERY_S))
    record(flight, { topic: '/battery', message: batteryOf(flight) });
  const why = whyLow(flight, agent);
  if (why === undefined) return;
  const headline = `battery ${batteryPercent(flight) ?? '?'}%`;
  if (isOursToEnd(flight)) bringDown(flight, agent, headline, why);
  if (executingFlow(flight)?.flow.source !== 'battery' && isDue(flight, 'battery low', WARNING_EVERY_S))
    announce(flight, 'critical', 'battery_low', `${headline}, land soon; ${why}`);
}
