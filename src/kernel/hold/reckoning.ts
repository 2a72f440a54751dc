// The vehicle's velocity without GPS. While the state is trusted it fits
// acceleration = push − k × (velocity − wind), and when it is not, it integrates that from the tilt alone.
import { type DragFit, learnDrag, predictDragNedMps2 } from '../detection/drag-fit.js';
import { SCALE_HEIGHT_M } from '../../geometry/atmosphere.js';
import { pushOf } from '../../geometry/lean.js';
import { add, dot, horizontal, length, scale, subtract, type Vector3 } from '../../geometry/vector.js';
import { fresh, isOnGround } from '../vehicle/state.js';
import { fixIsLost } from './response.js';
import { type Moment, newReckoning, type Reckoning } from './state.js';
import type { Flight } from '../step.js';

/** A fault is noticed late, so a moment is believed only if this long after it has been trusted too. */
const QUARANTINE_S = 5;
/** How long an estimator that has lost its fix knows its velocity better than the model, which feels no gust. */
const INERTIAL_S = 10;
const MAX_STEP_S = 1;
/** Nearer the ground the vehicle may touch it, and the wind is not the wind aloft. */
const MIN_LEARNING_HEIGHT_M = 2;
const MIN_LEARNT_S = 8;
/** Flight at one velocity cannot tell drag from wind, so standing still must be near what was flown. */
const MAX_REACH_SIGMAS = 2.5;
const LEAST_VELOCITY_VARIANCE = 0.5;

function coast(fit: DragFit, velocityNedMps: Vector3, from: Moment, to: Moment): Vector3 {
  if (to.isInertial && to.velocityNedMps) return to.velocityNedMps;
  const accelerationNedMps2 = subtract(from.pushNedMps2, predictDragNedMps2(fit, velocityNedMps));
  return add(velocityNedMps, scale(accelerationNedMps2, to.atS - from.atS));
}

/** Takes one step out of quarantine: learnt if it stayed trusted, and otherwise dead-reckoned. */
function release(reckoning: Reckoning, from: Moment, to: Moment): void {
  const { fit, velocityNedMps, doubtedS } = reckoning;
  if (!(from.atS > doubtedS && from.velocityNedMps && to.velocityNedMps)) {
    reckoning.velocityNedMps = velocityNedMps && coast(fit, velocityNedMps, from, to);
    return;
  }
  const stepS = to.atS - from.atS;
  const gainNedMps2 = scale(subtract(to.velocityNedMps, from.velocityNedMps), 1 / stepS);
  const middleNedMps = scale(add(from.velocityNedMps, to.velocityNedMps), 0.5);
  learnDrag(
    fit,
    { velocityNedMps: middleNedMps, dragNedMps2: subtract(from.pushNedMps2, gainNedMps2) },
    stepS,
  );
  reckoning.velocityNedMps = to.velocityNedMps;
  reckoning.groundHpa = to.groundHpa;
}

function estimatedVelocity({ vehicle, nowS }: Flight): Vector3 | undefined {
  const velocityNedMps = fresh(vehicle.position, nowS)?.velocityNedMps;
  const usable = velocityNedMps && Number.isFinite(length(velocityNedMps));
  return usable && (vehicle.heightM ?? NaN) > MIN_LEARNING_HEIGHT_M ? horizontal(velocityNedMps) : undefined;
}

const pressureHpa = ({ vehicle, nowS }: Flight) => fresh(vehicle.climbCheck, nowS)?.pressureHpa ?? NaN;

/** Call each cycle, once the level is set. */
export function reckon(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  if (isOnGround(vehicle)) state.reckoning = newReckoning();
  const { reckoning } = state;
  const { recent } = reckoning;
  if (!fixIsLost(flight)) reckoning.fixLostS = undefined;
  else if (nowS - reckoning.doubtedS > QUARANTINE_S) reckoning.fixLostS = nowS;
  if (state.level !== 'known' || !state.positionTrusted) reckoning.doubtedS = nowS;

  const attitude = fresh(vehicle.attitude, nowS)?.attitude;
  const pushNedMps2 = attitude && pushOf(attitude);
  if (!pushNedMps2 || nowS - (recent.at(-1)?.atS ?? nowS) > MAX_STEP_S) {
    recent.length = 0;
    reckoning.velocityNedMps = undefined;
    return;
  }
  const groundHpa = pressureHpa(flight) * (1 + (vehicle.heightM ?? NaN) / SCALE_HEIGHT_M);
  const isInertial = nowS - (reckoning.fixLostS ?? NaN) < INERTIAL_S;
  recent.push({ atS: nowS, pushNedMps2, velocityNedMps: estimatedVelocity(flight), isInertial, groundHpa });
  while (recent[0] && recent[1] && nowS - recent[1].atS >= QUARANTINE_S) {
    release(reckoning, recent[0], recent[1]);
    recent.shift();
  }
}

/** Above home, and owing nothing to the estimator since it was last trusted. NaN without a barometer. */
export function barometricHeightM(flight: Flight): number {
  return SCALE_HEIGHT_M * (flight.state.reckoning.groundHpa / pressureHpa(flight) - 1);
}

function isGood({ learntS, mean, velocityVariance }: DragFit): boolean {
  const reach = dot(mean.velocityNedMps, mean.velocityNedMps) / (velocityVariance + LEAST_VELOCITY_VARIANCE);
  return learntS >= MIN_LEARNT_S && reach <= MAX_REACH_SIGMAS * MAX_REACH_SIGMAS;
}

/** Undefined without a good fit, or after a gap in the attitude. */
export function reckonedVelocityNedMps({ fit, recent, velocityNedMps }: Reckoning): Vector3 | undefined {
  if (!velocityNedMps || !isGood(fit)) return undefined;
  return recent.reduce(
    (velocity, to, index) => coast(fit, velocity, recent[index - 1] ?? to, to),
    velocityNedMps,
  );
}
