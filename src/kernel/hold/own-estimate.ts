// When the guard's own estimate may be believed, and what it says of the autopilot's sensors.
import { inverse, product, rotate } from '../../geometry/quaternion.js';
import { radians } from '../../geometry/trigonometry.js';
import {
  add,
  dot,
  horizontalLength,
  length,
  scale,
  subtract,
  type Vector3,
  ZERO,
} from '../../geometry/vector.js';
import {
  DRAG_PER_S,
  type Filter,
  GUST,
  levelOf,
  levelSigmaOf,
  valueOf,
  vectorOf,
  VELOCITY,
  windPushOf,
} from '../reckoning/filter.js';
import { varianceOf } from '../reckoning/kalman.js';
import { convergedFilter, type Reckoning } from '../reckoning/reckoning.js';
import type { Flight } from '../step.js';
import { fresh } from '../vehicle/state.js';
import type { PositionDoubt } from './state.js';

/** Beyond the age of all telemetry. An older estimate would not be damped by the hold's gains. */
const MAX_IMU_AGE_S = 0.5;
/** A frozen receiver bends the autopilot's level by less. Further apart, either may be the one that is wrong. */
const MAX_TILT_MISMATCH_RAD = radians(12);
const MAX_CLIMB_VARIANCE = 0.5 * 0.5;
const [REST_MPS, AGREEMENT_MPS, RUNAWAY_MPS] = [0.4, 1.2, 2];
/** An accelerometer's bias is noticed before our velocity is this far off, and then stays within the second. */
const [BIAS_FIRST_MPS, BIAS_MOST_MPS] = [6.5, 12];
/** More than a gust is likely to be: in any air, and as a share of the wind. */
const [GUST_MPS, GUST_SHARE] = [2, 0.25];
/** The slowest receiver's period, and some. */
const FIX_LASTS_STRIDES = 12;
const DOWN: Vector3 = [0, 0, 1];

const imuIsFresh = ({ state, vehicle, nowS }: Flight) =>
  nowS - state.imuS <= MAX_IMU_AGE_S + vehicle.clock.delayS && state.reckoning.open?.stride.isGap === false;

/** By the accelerometer and the barometer alone, so it needs neither a fix nor the autopilot's tilt. */
export function ownClimbMps(flight: Flight): number | undefined {
  const { present } = flight.state.reckoning;
  const isKnown = present && imuIsFresh(flight) && varianceOf(present, VELOCITY + 2) < MAX_CLIMB_VARIANCE;
  return isKnown ? -valueOf(present, VELOCITY + 2) : undefined;
}

/** Undefined unless it has converged, its IMU stream is fresh and its tilt agrees with the autopilot's. */
export function soundFilter(flight: Flight): Filter | undefined {
  const { state, vehicle, nowS } = flight;
  const filter = convergedFilter(state.reckoning);
  const isFresh = imuIsFresh(flight) && fresh(vehicle.attitude, nowS);
  if (!filter || !isFresh || state.positionDoubt?.blames === 'accelerometer') return undefined;
  const { attitude, mismatch } = filter;
  const chord = subtract(rotate(inverse(attitude), DOWN), rotate(inverse(product(attitude, mismatch)), DOWN));
  return length(chord) <= MAX_TILT_MISMATCH_RAD ? filter : undefined;
}

export function isReckonedStill(flight: Flight): boolean {
  const filter = soundFilter(flight);
  return filter !== undefined && length(vectorOf(filter, VELOCITY)) < REST_MPS;
}

/** Our velocity less the receiver's, if it has given one lately. */
function beyondFixNedMps({ recent, present }: Reckoning): Vector3 | undefined {
  const fix = recent.slice(-FIX_LASTS_STRIDES).findLast((stride) => stride.fix)?.fix;
  return fix && present && subtract(levelOf(present, VELOCITY), [...fix.velocityMps, 0]);
}

/** Whether the receiver moves as the IMU says that the vehicle does. */
export function fixAgrees(reckoning: Reckoning): boolean {
  const missNedMps = beyondFixNedMps(reckoning);
  return missNedMps !== undefined && horizontalLength(missNedMps) <= AGREEMENT_MPS;
}

/**
 * A spoof and a failing IMU both part our velocity from the receiver's. But a spoof cannot move the air, while a bias
 * makes the drag say that the wind has run off just as our velocity has, and by more than any gust.
 */
function imuContradictsItself(reckoning: Reckoning, windNedMps: Vector3 | undefined): boolean {
  const { present } = reckoning;
  const missNedMps = beyondFixNedMps(reckoning);
  if (!present || !missNedMps || !windNedMps || !(horizontalLength(missNedMps) > RUNAWAY_MPS)) return false;
  const airNedMps = scale(add(windPushOf(present), levelOf(present, GUST)), 1 / DRAG_PER_S);
  const alongMps = dot(subtract(airNedMps, windNedMps), missNedMps) / horizontalLength(missNedMps);
  return (
    alongMps > GUST_MPS + GUST_SHARE * horizontalLength(windNedMps) + 2 * levelSigmaOf(present, VELOCITY)
  );
}

/** A gyro that drifts turns ever more of gravity into a false acceleration, so it runs off much faster. The autopilot's brake, which outlasts a bias, only adds to that. */
export function blameOf(
  reckoning: Reckoning,
  { blames, windNedMps }: PositionDoubt,
): PositionDoubt['blames'] {
  if (blames === 'gyro' || !(blames || imuContradictsItself(reckoning, windNedMps))) return blames;
  const missMps = horizontalLength(beyondFixNedMps(reckoning) ?? ZERO);
  return missMps > (blames ? BIAS_MOST_MPS : BIAS_FIRST_MPS) ? 'gyro' : 'accelerometer';
}
