// Feeds the guard's own estimate, and takes from it each sensor that comes into doubt.
import { SCALE_HEIGHT_M } from '../../geometry/atmosphere.js';
import { scale } from '../../geometry/vector.js';
import type { Prediction } from '../../schema/records.js';
import type { ImuSample, Sample } from '../../schema/samples.js';
import { hasLeaptSince } from '../detection/fix-steps.js';
import { BAD_SIGMAS } from '../detection/history.js';
import { OF_PLACE, OF_VELOCITY } from '../detection/predictions.js';
import { DRAG_PER_S, windPushOf } from '../reckoning/filter.js';
import { MAX_LOOKBACK_S, takeFix, takeImu, takeWitness, weighAids } from '../reckoning/reckoning.js';
import type { Flight } from '../step.js';
import { barometerDisputesClimb, fresh, groundClearanceM, isOnGround } from '../vehicle/state.js';
import { blameOf } from './own-estimate.js';
import type { PositionDoubt } from './state.js';

/** A fix that is lost was good until just before. Any other fault may have crept in. */
const SUDDEN_LOOKBACK_S = 0.5;
/** Between the first doubt and the news that the fix is lost. */
const SUDDEN_WITHIN_S = 1;
const OF_RECEIVER: readonly Prediction[] = [...OF_VELOCITY, 'gps_fix', 'gps_receivers'];
/** In sigmas squared. A healthy receiver's mean miss is about 1. */
const MAX_SURPRISE = 4;
/** As long as a sensor stays suspect. */
const HEADING_DOUBT_S = 5;
/** A pressure counts as the ground's only if this long after it has been trusted too. */
const QUARANTINE_S = 5;

const usesGps = ({ state }: Flight) => state.detector.gpsUse.state === 'in_use';

/** `atS` is when the sample was true. */
export function reckonImu({ state, vehicle, nowS }: Flight, sample: ImuSample, atS: number): void {
  state.imuS = atS;
  takeImu(state.reckoning, sample, isOnGround(vehicle) ? undefined : groundClearanceM(vehicle, nowS));
}

/** Call once the detector has had the sample, as that knows which receiver is in use. */
export function reckonSample(flight: Flight, sample: Sample): void {
  const { state, vehicle, nowS } = flight;
  const { receivers, repeatedFix } = state.detector;
  if (sample.type === 'gps') {
    const isNew = repeatedFix?.sinceS === nowS && (sample.receiver ?? 0) === receivers.inUse;
    if (isNew && usesGps(flight)) takeFix(state.reckoning, sample.velocityNeMps);
  } else if (sample.type === 'position') {
    const [northMps, eastMps] = sample.velocityNedMps;
    if (!usesGps(flight) && vehicle.estimator?.valid) takeFix(state.reckoning, [northMps, eastMps]);
  } else {
    takeWitness(state.reckoning, sample);
  }
}

function followDoubt({ state, vehicle, nowS }: Flight): PositionDoubt {
  const { past, present } = state.reckoning;
  const { missedS, recent } = state.detector;
  const windNedMps = past && scale(windPushOf(past), 1 / DRAG_PER_S);
  const first = (state.positionDoubt ??= {
    sinceS: nowS,
    isSudden: false,
    reachesVelocity: false,
    isOfClimb: false,
    windNedMps,
  });
  first.isSudden ||= Math.abs((missedS.gps_fix ?? -Infinity) - first.sinceS) <= SUDDEN_WITHIN_S;
  const hasMissed = (name: Prediction) => (missedS[name] ?? -Infinity) >= first.sinceS - SUDDEN_WITHIN_S;
  const isDisputed =
    (recent.gps_spoofing?.score ?? 0) >= BAD_SIGMAS || (present?.surprise ?? 0) > MAX_SURPRISE;
  first.reachesVelocity ||= isDisputed || OF_RECEIVER.some(hasMissed);
  // A spoof falsifies the climb rate too, but leaves the accelerometer and the barometer agreed.
  const isBiased =
    barometerDisputesClimb(vehicle, nowS) && (present?.climbAgreedS ?? Infinity) < MAX_LOOKBACK_S;
  first.isOfClimb = (first.isOfClimb || isBiased) && !isDisputed && !OF_PLACE.some(hasMissed);
  return first;
}

/** Undefined while the fix's velocity is trusted. That outlasts a leap of its place or a false climb rate, while the IMU bears it out. */
function lookbackS(
  { state }: Flight,
  { sinceS, isSudden, reachesVelocity, isOfClimb }: PositionDoubt,
): number | undefined {
  if (isOfClimb) return undefined;
  if (!reachesVelocity && hasLeaptSince(state.detector.fixSteps, sinceS - SUDDEN_WITHIN_S)) return undefined;
  return isSudden ? SUDDEN_LOOKBACK_S : MAX_LOOKBACK_S;
}

const pressureHpa = ({ vehicle, nowS }: Flight) => fresh(vehicle.climbCheck, nowS)?.pressureHpa ?? NaN;

function followGroundPressure(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const ground = state.groundPressure;
  if (state.level !== 'known' || !state.positionTrusted) ground.next = undefined;
  else if (!ground.next || nowS - ground.next.atS >= QUARANTINE_S) {
    ground.hpa = ground.next?.hpa ?? ground.hpa;
    ground.next = { hpa: pressureHpa(flight) * (1 + (vehicle.heightM ?? NaN) / SCALE_HEIGHT_M), atS: nowS };
  }
}

/** Call each cycle, once the level is set. */
export function reckon(flight: Flight): void {
  const { state, nowS } = flight;
  const { reckoning, positionTrusted, detector } = state;
  state.positionDoubt = positionTrusted ? undefined : followDoubt(flight);
  const { positionDoubt } = state;
  const fixLookbackS = positionDoubt && lookbackS(flight, positionDoubt);
  const isHeadingSound = positionTrusted && nowS - detector.suspectedS.heading > HEADING_DOUBT_S;
  weighAids(reckoning, {
    fix: fixLookbackS,
    heading: isHeadingSound ? undefined : MAX_LOOKBACK_S,
    // A vehicle without GPS flies by its cameras, so they are what is in doubt.
    cameras: usesGps(flight) ? undefined : fixLookbackS,
  });
  if (positionDoubt) positionDoubt.blames = blameOf(reckoning, positionDoubt);
  followGroundPressure(flight);
}

/** Above home, and owing nothing to the estimator since it was last trusted. NaN without a barometer. */
export function barometricHeightM(flight: Flight): number {
  return SCALE_HEIGHT_M * (flight.state.groundPressure.hpa / pressureHpa(flight) - 1);
}
