// A target says where to fly, and the autopilot picks the speed. This keeps that speed to the contract's.
import {
  add,
  horizontal,
  horizontalLength,
  length,
  scale,
  subtract,
  type Vector3,
} from '../../geometry/vector.js';
import { CMD, common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import type { Terms } from '../limits/terms.js';
import { isAloft } from '../vehicle/state.js';
import { notePassedMotion } from '../flows/link-flows.js';
import type { NavigationState } from '../limits/navigation.js';
import { stoppableMps, stoppingOffsetNedM } from '../limits/stopping.js';
import { type Flight, isDue } from '../step.js';
import { sendCommand, sendToAutopilot, targetOf } from '../output/wire.js';
import { checkLeg } from './checks.js';
import { IN_HEIGHT, OVER_GROUND, type Part, POSITION_GAIN_PER_S, shortened, surging } from './forecast.js';
import type { Demand, Flying } from './intent.js';
import type { Aim } from './memory.js';
import { stepsOnBoard } from './mission.js';
import { FRAME } from './places.js';
import { BODY_FRAMES, IGNORE_YAW, IGNORE_YAW_RATE, positionTargetIn } from './position-target.js';

const ONLY_VELOCITY = 0b1_1100_0111;
const [GROUND_SPEED, CLIMB_SPEED, DESCENT_SPEED] = [1, 2, 3];
const KEEP_THROTTLE = -1;
const REPEAT_S = 0.5;
/** More than a gust or the estimate's noise adds. */
const OVERSPEED_MPS = 0.3;

/** From this near, no approach overshoots by more than the clearance. The autopilot is left to hold its place. */
const GENTLE_M = 2;

const isMoving = ({ velocityNedMps, accelerationNedMps2 }: Demand) =>
  velocityNedMps.some(Boolean) || accelerationNedMps2.some(Boolean);

/** What the autopilot would fly in one part, held to the limit, and whether the vehicle could otherwise break it. */
function pacePart(part: Part, where: NavigationState, demand: Demand, ownMps: number, limitMps = Infinity) {
  const numbers = (vector: Vector3) => part.of(vector.map((value) => value || 0) as [number, number, number]);
  const closing = scale(numbers(subtract(demand.targetNedM, where.positionNedM)), POSITION_GAIN_PER_S);
  const wanted = add(shortened(closing, ownMps), numbers(demand.velocityNedMps));
  const soon = isMoving(demand) ? wanted : surging(part, part.of(where.velocityNedMps), wanted);
  return {
    velocity: shortened(wanted, limitMps),
    isTooFast: length(closing) > 0 && length(wanted) > limitMps && length(soon) > limitMps,
  };
}

/**
 * PX4 closes on a target faster than it can stop, and overshoots it. That is the agent's affair, unless a
 * limit lies behind the target. Then this is the speed from which it stops there.
 */
function approachMps(flight: Flight, contract: Terms, where: NavigationState, demand: Demand): number {
  const offset = horizontal(subtract(demand.targetNedM, where.positionNedM));
  const rushes = flight.autopilot.quirks.rushesToTargets && !isMoving(demand);
  if (!rushes || !(length(offset) > GENTLE_M)) return Infinity;
  const wanted = shortened(scale(offset, POSITION_GAIN_PER_S), contract.max_speed_mps ?? Infinity);
  const soon = surging(OVER_GROUND, horizontal(where.velocityNedMps), wanted, where.lateS);
  const { findings } = checkLeg(flight, contract, where, stoppingOffsetNedM(soon, where.lateS));
  return findings.length > 0 ? stoppableMps(length(offset), where.lateS) : Infinity;
}

/**
 * No command limits PX4's speed toward a position in Offboard, or ArduCopter's toward one that moves. So
 * while that would be too high, the guard sends this velocity in the setpoint's place. Undefined if the
 * setpoint itself may pass.
 */
export function pacedVelocity(
  flight: Flight,
  contract: Terms,
  where: NavigationState,
  { action, demand }: Flying,
): Vector3 | undefined {
  const { vehicle, autopilot } = flight;
  const obeysCommand = autopilot.quirks.limitsEverySpeed && !isMoving(demand);
  if (action !== 'setpoints' || obeysCommand || demand.targetNedM.every(Number.isNaN)) return undefined;
  const own = autopilot.ownSpeeds(vehicle.parameters);
  const verticalMps = demand.targetNedM[2] > where.positionNedM[2] ? own.sinkMps : own.climbMps;
  const topMps = Math.min(contract.max_speed_mps ?? Infinity, approachMps(flight, contract, where, demand));
  const ground = pacePart(OVER_GROUND, where, demand, own.topMps, topMps);
  const height = pacePart(IN_HEIGHT, where, demand, verticalMps, contract.max_climb_rate_mps);
  return ground.isTooFast || height.isTooFast ? add(ground.velocity, height.velocity) : undefined;
}

/** With the heading that the agent's own frame asks for. */
export function sendPaced(
  flight: Flight,
  dfid: string | undefined,
  [vx, vy, vz]: Vector3,
  frame: Frame,
): void {
  const { typeMask, coordinateFrame, yaw, yawRate, timeBootMs } = positionTargetIn(frame);
  // In a body frame ArduCopter turns by the yaw, and not to it.
  const noYaw = BODY_FRAMES.includes(coordinateFrame) ? IGNORE_YAW : 0;
  sendToAutopilot(
    flight,
    common.SetPositionTargetLocalNed,
    {
      ...targetOf(flight.vehicle),
      ...{ timeBootMs, vx, vy, vz, yaw, yawRate },
      coordinateFrame: FRAME.LOCAL_NED,
      typeMask: ONLY_VELOCITY | (typeMask & (IGNORE_YAW | IGNORE_YAW_RATE)) | noYaw,
    },
    { dfid },
  );
}

/** The lowest speed that an item of the mission asks for, which the guard must not undo. */
function slowestItemMps(flight: Flight, isVertical: boolean): number {
  const speeds = (stepsOnBoard(flight) ?? []).flatMap((step) =>
    step.type === 'change_speed' && step.isVertical === isVertical && step.speedMps > 0 ? step.speedMps : [],
  );
  return Math.min(...speeds);
}

function sendSpeeds(flight: Flight, contract: Terms, aim: Aim): void {
  const { state, vehicle, autopilot } = flight;
  const own = autopilot.ownSpeeds(vehicle.parameters);
  const slow = (type: number, ownMps: number, rule: keyof typeof state.raw.askedMps) => {
    const limitMps = contract[rule] ?? Infinity;
    // A speed that was not read may be under the limit, and this would raise it.
    if (!(ownMps > limitMps)) return;
    const itemMps = aim.task.type === 'mission' ? slowestItemMps(flight, type !== GROUND_SPEED) : Infinity;
    const params = [
      type,
      Math.min(limitMps, itemMps, state.raw.askedMps[rule] ?? Infinity),
      KEEP_THROTTLE,
    ] as const;
    sendCommand(flight, { id: CMD.DO_CHANGE_SPEED, params }, notePassedMotion(flight, aim.link));
  };
  slow(GROUND_SPEED, own.cruiseMps, 'max_speed_mps');
  if (!autopilot.quirks.limitsEverySpeed) return;
  slow(CLIMB_SPEED, own.climbMps, 'max_climb_rate_mps');
  slow(DESCENT_SPEED, own.sinkMps, 'max_climb_rate_mps');
}

/**
 * ArduCopter plans a mission's leg as it enters Auto, before it can be told a speed, and then speeds up as
 * planned whatever it is told. Going to the same item again makes it plan anew.
 */
function planLegAgain(flight: Flight, contract: Terms, { task, link }: Aim): void {
  const { vehicle, autopilot } = flight;
  const isSlowed = autopilot.ownSpeeds(vehicle.parameters).cruiseMps > (contract.max_speed_mps ?? Infinity);
  if (
    task.type !== 'mission' ||
    !autopilot.quirks.plansLegOnEntry ||
    !isSlowed ||
    !isAloft(vehicle, flight.nowS)
  )
    return;
  const again = {
    id: CMD.DO_SET_MISSION_CURRENT,
    params: [Math.max(vehicle.missionIndex, 1)],
  } as const;
  sendCommand(flight, again, notePassedMotion(flight, link));
}

/** Call each cycle in which the autopilot flies to a target at a speed that DO_CHANGE_SPEED can lower. */
export function slowAutopilot(flight: Flight, contract: Terms, where: NavigationState, aim: Aim): void {
  // This cycle has yet to decide, and the last one may have barred all motion.
  if (flight.state.decision !== 'proceed') return;
  const { max_speed_mps: speedMps = Infinity, max_climb_rate_mps: climbMps = Infinity } = contract;
  // Both autopilots go back to their own speeds when a mode or a kind of target begins.
  const isTooFast =
    horizontalLength(where.velocityNedMps) > speedMps + OVERSPEED_MPS ||
    Math.abs(where.velocityNedMps[2]) > climbMps + OVERSPEED_MPS;
  if (aim.planned && ((aim.slowed && !isTooFast) || !isDue(flight, 'slow the autopilot', REPEAT_S))) return;
  aim.slowed = true;
  sendSpeeds(flight, contract, aim);
  if (!aim.planned) planLegAgain(flight, contract, aim);
  aim.planned = true;
}
