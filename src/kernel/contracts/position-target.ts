// SET_POSITION_TARGET_LOCAL_NED and _GLOBAL_INT, as each autopilot reads them: PX4's mavlink_receiver.cpp
// and ArduCopter's GCS_MAVLink_Copter.cpp.
import { headingOf, levelAt, type Quaternion, rotate } from '../../geometry/quaternion.js';
import { add, length, type Vector3, ZERO } from '../../geometry/vector.js';
import { decode, type Fields } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { fresh } from '../vehicle/state.js';
import type { NavigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import { type Demand, FREE, type Intent, LOST, NOT_A_NUMBER, unchecked, unflyable } from './intent.js';
import { datumOf, downFromHomeM, FRAME, globalFromHome, localOriginNedM } from './places.js';

type Local = Fields<common.SetPositionTargetLocalNed>;
type Global = Fields<common.SetPositionTargetGlobalInt>;
type Target = Local | Global;

/** Where each vector's three bits begin in the mask of what to ignore. */
const [POSITION, VELOCITY, ACCELERATION] = [0, 3, 6];
const FORCE = 1 << 9;
export const [IGNORE_YAW, IGNORE_YAW_RATE] = [1 << 10, 1 << 11];
export const BODY_FRAMES = [FRAME.BODY_NED, FRAME.BODY_OFFSET_NED];
const ARDUCOPTER_LOCAL_FRAMES = [FRAME.LOCAL_NED, FRAME.LOCAL_OFFSET_NED, ...BODY_FRAMES];

const IGNORED_FRAME = unflyable('the autopilot does not fly this frame of reference', 'use LOCAL_NED');
const IGNORED_MASK = unflyable(
  'the autopilot does not fly this type_mask',
  'command a position, a velocity or an acceleration on every axis',
);

export function positionTargetIn(frame: Frame): Target {
  return frame.messageId === common.SetPositionTargetLocalNed.MSG_ID
    ? decode(common.SetPositionTargetLocalNed, frame)
    : decode(common.SetPositionTargetGlobalInt, frame);
}

const isLocal = (target: Target): target is Local => 'x' in target;
const usesAll = ({ typeMask }: Target, vector: number) => ((typeMask >> vector) & 0b111) === 0;
const flying = (demand: Demand): Intent => ({ type: 'fly', action: 'setpoints', demand });

function masked({ typeMask }: Target, vector: number, [x, y, z]: Vector3): Vector3 {
  const bits = typeMask >> vector;
  return [bits & 1 ? NaN : x, bits & 2 ? NaN : y, bits & 4 ? NaN : z];
}

function attitudeOf({ vehicle, nowS }: Flight): Quaternion {
  return fresh(vehicle.attitude, nowS)?.attitude ?? [NaN, NaN, NaN, NaN];
}

function fromHeading(flight: Flight, vector: Vector3): Vector3 {
  const [north, east] = rotate(levelAt(headingOf(attitudeOf(flight))), vector);
  return [north, east, vector[2]];
}

function globalTarget(flight: Flight, where: NavigationState, target: Global): Vector3 | Intent {
  const datum = datumOf(target.coordinateFrame);
  if (!datum) return unchecked('a height that is not above home or sea level');
  const place = { latitudeDeg: target.latInt / 1e7, longitudeDeg: target.lonInt / 1e7 };
  const targetNedM = globalFromHome(where, place, downFromHomeM(flight, target.alt, datum));
  return Number.isFinite(length(targetNedM)) ? targetNedM : NOT_A_NUMBER;
}

/** One ignore bit drops a whole vector, and anything odd silently becomes a stop. */
function asArduCopter(flight: Flight, where: NavigationState, target: Target): Intent {
  const { typeMask, coordinateFrame: frame } = target;
  const [hasPosition, hasVelocity] = [usesAll(target, POSITION), usesAll(target, VELOCITY)];
  const hasAcceleration = usesAll(target, ACCELERATION);
  if (isLocal(target) && !ARDUCOPTER_LOCAL_FRAMES.includes(frame)) return IGNORED_FRAME;
  if (hasAcceleration && (typeMask & FORCE || (hasPosition && !hasVelocity))) return IGNORED_MASK;

  const isBody = isLocal(target) && BODY_FRAMES.includes(frame);
  const turned = (vector: Vector3) => (isBody ? fromHeading(flight, vector) : vector);
  const velocityNedMps = hasVelocity ? turned([target.vx, target.vy, target.vz]) : ZERO;
  const accelerationNedMps2 = hasAcceleration ? turned([target.afx, target.afy, target.afz]) : ZERO;
  const yaw = (typeMask & IGNORE_YAW ? 0 : target.yaw) + (typeMask & IGNORE_YAW_RATE ? 0 : target.yawRate);
  if (!Number.isFinite(length(velocityNedMps) + length(accelerationNedMps2) + yaw)) return NOT_A_NUMBER;

  const onlyAccelerates = hasAcceleration && !hasVelocity;
  const rates = { velocityNedMps: onlyAccelerates ? FREE : velocityNedMps, accelerationNedMps2 };
  if (!hasPosition) return flying({ targetNedM: FREE, ...rates });
  if (!isLocal(target)) {
    const targetNedM = globalTarget(flight, where, target);
    return 'type' in targetNedM ? targetNedM : flying({ targetNedM, ...rates });
  }
  const originNedM = frame === FRAME.LOCAL_NED ? localOriginNedM(where) : where.positionNedM;
  if (Number.isNaN(originNedM[0])) return LOST;
  const targetNedM = add(originNedM, turned([target.x, target.y, target.z]));
  return Number.isFinite(length(targetNedM)) ? flying({ targetNedM, ...rates }) : NOT_A_NUMBER;
}

/** PX4 falls back on a blind descent unless north and east come as a pair, and every axis is commanded. */
function completeForPx4(demand: Demand): Intent {
  const vectors = [demand.targetNedM, demand.velocityNedMps, demand.accelerationNedMps2];
  if (vectors.some((vector) => vector.some((value) => Math.abs(value) === Infinity))) return NOT_A_NUMBER;
  const isPaired = vectors.every(([north, east]) => Number.isNaN(north) === Number.isNaN(east));
  const commands = (axis: 0 | 2) => vectors.some((vector) => !Number.isNaN(vector[axis]));
  return isPaired && commands(0) && commands(2) ? flying(demand) : IGNORED_MASK;
}

/**
 * PX4 v1.16 takes home's height over the estimator's origin with the wrong sign, so it flies a height above
 * home off by twice that. To the decimetre, so that noise does not put a target on a limit over it.
 */
function px4HeightErrorNedM(where: NavigationState, frame: number): Vector3 {
  if (frame !== FRAME.GLOBAL_RELATIVE_ALT_INT) return ZERO;
  return [0, 0, Math.round(2 * localOriginNedM(where)[2] * 10) / 10];
}

/** Each axis has its own bit, and NaN is as good as the bit. */
function asPx4(flight: Flight, where: NavigationState, target: Target): Intent {
  const frame = target.coordinateFrame;
  const velocityNedMps = masked(target, VELOCITY, [target.vx, target.vy, target.vz]);
  const accelerationNedMps2 = masked(target, ACCELERATION, [target.afx, target.afy, target.afz]);
  if (target.typeMask & FORCE && !accelerationNedMps2.every(Number.isNaN)) return IGNORED_MASK;
  const rates = { velocityNedMps, accelerationNedMps2 };

  if (!isLocal(target)) {
    if (!usesAll(target, POSITION)) return completeForPx4({ targetNedM: FREE, ...rates });
    if (frame === FRAME.GLOBAL || frame === FRAME.GLOBAL_RELATIVE_ALT) return IGNORED_FRAME;
    const writtenNedM = globalTarget(flight, where, target);
    if ('type' in writtenNedM) return writtenNedM;
    const targetNedM = add(writtenNedM, px4HeightErrorNedM(where, frame));
    return Number.isNaN(targetNedM[2]) ? LOST : completeForPx4({ targetNedM, ...rates });
  }
  if (frame === FRAME.BODY_NED) {
    return completeForPx4({
      targetNedM: FREE,
      velocityNedMps: usesAll(target, VELOCITY) ? fromHeading(flight, velocityNedMps) : FREE,
      accelerationNedMps2: usesAll(target, ACCELERATION)
        ? rotate(attitudeOf(flight), accelerationNedMps2)
        : FREE,
    });
  }
  if (frame !== FRAME.LOCAL_NED) return IGNORED_FRAME;
  const originNedM = localOriginNedM(where);
  if (Number.isNaN(originNedM[0])) return LOST;
  const targetNedM = add(originNedM, masked(target, POSITION, [target.x, target.y, target.z]));
  return completeForPx4({ targetNedM, ...rates });
}

export function readPositionTarget(flight: Flight, where: NavigationState, frame: Frame): Intent {
  const read = flight.autopilot.quirks.masksEachAxis ? asPx4 : asArduCopter;
  return read(flight, where, positionTargetIn(frame));
}
