// A mission is checked item by item as it is uploaded, and as a whole when it is started.
import { allow, isSpent } from '../../geometry/effort.js';
import { groundDistanceM } from '../../geometry/region.js';
import type { Vector3 } from '../../geometry/vector.js';
import { reason } from '../governance/reason.js';
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import type { Terms } from '../limits/terms.js';
import type { Reason } from '../../schema/flow.js';
import { agentsModeOf } from '../supervisor/view.js';
import { checkDescent, CHECKING_EFFORT, checkPath, tooIntricate } from '../limits/airspace.js';
import { checkOwnReturn } from '../limits/own-return.js';
import type { NavigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import { type Check, checkOwnClimb, checkMaximum, CLEARANCE_M, noFindings } from './checks.js';
import type { MissionStep } from './memory.js';
import { itemIn, stepOf } from './mission-items.js';
import { checkPermission } from './permissions.js';
import { downFromHomeM, globalFromHome } from './places.js';

/** More than either autopilot stores by default. */
export const MAX_ITEMS = 1000;

const notFlyable = (problem: string, remedy: string): Check => ({
  findings: [reason('not_flyable', problem, remedy, { rule: 'missions' })],
  usage: {},
});

/** Where the vehicle is after a step. The last part of a landing is left out, since it goes below any floor. */
function placeAfter(flight: Flight, where: NavigationState, from: Vector3, step: MissionStep): Vector3 {
  if (step.type === 'rtl') return [0, 0, from[2]];
  if (!('datum' in step)) return from;
  const downM = Number.isNaN(step.altitudeM) ? from[2] : downFromHomeM(flight, step.altitudeM, step.datum);
  return Number.isNaN(step.latitudeDeg) ? [from[0], from[1], downM] : globalFromHome(where, step, downM);
}

/** The vehicle's place, and then its place after each step. */
export function placesOf(flight: Flight, where: NavigationState, steps: readonly MissionStep[]): Vector3[] {
  let place = where.positionNedM;
  return [place, ...steps.map((step) => (place = placeAfter(flight, where, place, step)))];
}

/** Checks the steps from `first` on. Those before it only say where it begins. */
function checkSteps(
  flight: Flight,
  contract: Terms,
  where: NavigationState,
  steps: readonly MissionStep[],
  first = 0,
): Check {
  const places = placesOf(flight, where, steps);
  const check: Check = checkPath(contract, where.home, places.slice(first), CLEARANCE_M);
  const effort = allow(CHECKING_EFFORT);
  steps.forEach((step, index) => {
    if (index < first || isSpent(effort)) return;
    if (step.type === 'unchecked') {
      check.findings.push(...checkPermission(contract, ['unchecked_commands'], step.what));
    } else if (step.type === 'payload') {
      check.findings.push(...checkPermission(contract, [step.needs, 'unchecked_commands']));
    } else if (step.type === 'change_speed') {
      checkMaximum(check, contract, step.isVertical ? 'max_climb_rate_mps' : 'max_speed_mps', step.speedMps);
    } else if (step.type !== 'nothing') {
      if (step.type !== 'goto') check.findings.push(...checkPermission(contract, [step.type]));
      const from = places[index] ?? where.positionNedM;
      if (step.type === 'land')
        check.findings.push(...checkDescent(contract, where.home, places[index + 1] ?? from));
      // Its path at the present height has been checked, but it may climb into a zone that has a floor.
      if (step.type === 'rtl' && check.findings.length === 0)
        check.findings.push(
          ...checkOwnReturn(flight, contract, where.home, from).filter(
            ({ code }) => code === 'prohibited_zone',
          ),
        );
      const downM = (places[index + 1]?.[2] ?? NaN) - (places[index]?.[2] ?? NaN);
      checkOwnClimb(check, flight, contract, downM, step.type === 'takeoff');
    }
  });
  if (isSpent(effort)) check.findings.push(tooIntricate());
  return check;
}

const isItem = ({ messageId }: Frame) =>
  messageId === common.MissionItemInt.MSG_ID || messageId === common.MissionItem.MSG_ID;

export function checkMissionWrite(
  flight: Flight,
  contract: Terms,
  where: NavigationState,
  frame: Frame,
): Check {
  const { state, vehicle, autopilot } = flight;
  // ArduCopter flies each item as it arrives, before the legs around it are known.
  if (vehicle.armed && agentsModeOf(flight) === autopilot.missionMode) {
    return notFlyable('the mission is being flown', 'leave it before changing it');
  }
  if (frame.messageId === common.MissionClearAll.MSG_ID) return noFindings();
  if (frame.messageId === common.MissionCount.MSG_ID) {
    const fits = decode(common.MissionCount, frame).count <= MAX_ITEMS;
    return fits ? noFindings() : notFlyable(`the mission has over ${MAX_ITEMS} items`, 'split it');
  }
  const { mission } = state.raw;
  const item = isItem(frame) ? itemIn(frame) : undefined;
  if (!mission || !item || item.seq > mission.steps.length || item.seq >= mission.count) {
    return notFlyable('this is not the next item of an upload', 'upload the whole mission, in order');
  }
  const steps = [...mission.steps.slice(0, item.seq), stepOf(flight, item)];
  const { findings, usage } = checkSteps(flight, contract, where, steps, item.seq);
  const named = (found: Reason): Reason => ({ ...found, message: `item ${item.seq}: ${found.message}` });
  return { findings: findings.map(named), usage };
}

/** Call as a bound link's write of the mission passes. */
export function noteMissionWrite(flight: Flight, frame: Frame): void {
  const { raw } = flight.state;
  const writesBefore = flight.vehicle.missionWrites.count;
  if (frame.messageId === common.MissionCount.MSG_ID) {
    raw.mission = { count: decode(common.MissionCount, frame).count, steps: [], writesBefore };
    return;
  }
  const item = isItem(frame) ? itemIn(frame) : undefined;
  const step = item && stepOf(flight, item);
  if (item && step && raw.mission?.steps.length === item.seq) {
    raw.mission.steps.push(step);
    raw.mission.writesBefore = writesBefore;
  } else if (!item || JSON.stringify(step) !== JSON.stringify(raw.mission?.steps[item.seq])) {
    // There is no telling which of two different copies the autopilot kept.
    raw.mission = undefined;
  }
}

/** Undefined unless the autopilot has accepted a checked upload or has given its own copy, and nobody has written since. */
export function stepsOnBoard({ state: { raw }, vehicle }: Flight): MissionStep[] | undefined {
  const { count, accepted } = vehicle.missionWrites;
  if (raw.mission?.downloaded) return count === raw.mission.writesBefore ? raw.mission.steps : undefined;
  const isComplete = raw.mission !== undefined && raw.mission.steps.length === raw.mission.count;
  return isComplete && accepted && count === (raw.mission?.writesBefore ?? NaN) + 1
    ? raw.mission?.steps
    : undefined;
}

/** Home, the contract or the vehicle's place may have changed since the upload. */
export function checkMissionStart(
  flight: Flight,
  contract: Terms,
  where: NavigationState,
  index: number | undefined,
): Check {
  const steps = stepsOnBoard(flight);
  if (!steps) {
    const what = 'a mission that was not uploaded on this link';
    return { findings: checkPermission(contract, ['unchecked_commands'], what), usage: {} };
  }
  return checkSteps(flight, contract, where, steps.slice(index ?? flight.vehicle.missionIndex));
}

/** Someone may have changed it while the guard was away. Once is enough, and the leg under way is watched as it is flown. */
export function checkDownloaded(flight: Flight, contract: Terms, where: NavigationState): Reason[] {
  const { mission } = flight.state.raw;
  const { missionIndex, missionItems } = flight.vehicle;
  // Until MISSION_CURRENT has come, there is no telling which items are ahead.
  if (mission?.downloaded !== 'unchecked' || missionIndex + missionItems === 0) return [];
  mission.downloaded = 'checked';
  if (checkPermission(contract, ['unchecked_commands']).length === 0) return [];
  const ahead = mission.steps.slice(missionIndex);
  const first = ahead.findIndex((step) => 'datum' in step) + 1;
  return checkSteps(flight, contract, where, ahead, first).findings;
}

/** Whether the vehicle may be about to turn at a waypoint, or to stop at one. */
export function isNearWaypoint(flight: Flight, where: NavigationState, withinM: number): boolean {
  const [here = where.positionNedM, ...places] = placesOf(flight, where, stepsOnBoard(flight) ?? []);
  return places.some((place) => groundDistanceM(place, here) > 0 && groundDistanceM(place, here) <= withinM);
}
