// What the guard does about a fault depends on which sensor the channels suspect. docs/guard.md sums the rows up.
// It gives the vehicle back when independent evidence agrees again, and lands only when staying up is worse. Two thirds
// of the default timeout outlast a 3 s dropout. A drifting gyro shows as a bad position, and no hold helps: that row
// did least harm in simulation, where the brake and a level descent both ended further off or harder.
import type { Source } from '../detection/channel.js';
import { isFrozen } from '../detection/frozen-fix.js';
import { OF_PLACE, OF_VELOCITY } from '../detection/predictions.js';
import type { Prediction } from '../../schema/records.js';
import { isSetAside, leadsEstimateAway } from '../detection/height-vote.js';
import { hasLeaptSince } from '../detection/fix-steps.js';
import type { Filter } from '../reckoning/filter.js';
import { barometerDisputesClimb, climbMps, estimatedClimbMps, fresh } from '../vehicle/state.js';
import { holdUnderWay, isInterrupted } from '../supervisor/view.js';
import { fixAgrees, isReckonedStill, ownClimbMps, soundFilter } from './own-estimate.js';
import type { Flight } from '../step.js';

/** A sensor is trusted again this long after a channel last suspected it. */
export const SUSPICION_S = 5;
/** Of the slowest receiver. */
const FIX_PERIOD_S = 1;
/** A barometer that steps back looks like a false climb rate until the height has settled again. */
const BAROMETER_DOUBT_S = 15;
/** ArduCopter distrusts its IMU for 10 s at a time (BAD_IMU_DATA_HOLD_MS), and looks well meanwhile. */
const RELAPSE_S = 20;

/** From here down, staying up is soon worse than landing. */
const [LOW_BATTERY_PERCENT, LOW_BATTERY_WAIT_S] = [25, 30];
const [RESET_S, RECENT_S] = [1, 1.5];
const FIX_GOES_WRONG: readonly Prediction[] = ['gps_fix', 'gps_track', 'gps_receivers'];

const isSuspect = ({ state, nowS }: Flight, source: Source, withinS = SUSPICION_S) =>
  nowS - state.detector.suspectedS[source] <= withinS;
const missed = ({ state, nowS }: Flight, prediction: Prediction, withinS: number) =>
  nowS - (state.detector.missedS[prediction] ?? -Infinity) <= withinS;
const barometerIsOut = (flight: Flight) =>
  missed(flight, 'barometer_gps', BAROMETER_DOUBT_S) ||
  missed(flight, 'barometer_gps_long', BAROMETER_DOUBT_S) ||
  isSetAside(flight.state.detector.heightVote, flight.nowS);
const canLean = (flight: Flight) => flight.config.hold === 'steady' && soundFilter(flight) !== undefined;

const fixIsLost = (flight: Flight): boolean => missed(flight, 'gps_fix', FIX_PERIOD_S);

/** For longer than a flicker, and not yet for long enough for a failsafe to act. */
export const fixStaysLost = (flight: Flight): boolean =>
  fixIsLost(flight) && flight.nowS - (flight.state.positionDoubt?.sinceS ?? Infinity) > 2 * FIX_PERIOD_S;

/** On raw thrust the hold can follow the barometer, where the autopilot would follow its estimate. */
export const thrustIsRaw = ({ vehicle, autopilot }: Flight): boolean =>
  autopilot.thrustModel(vehicle.parameters)?.kind === 'raw';

function holdKeepsHeightBetter(flight: Flight): boolean {
  return (
    isSuspect(flight, 'height') &&
    thrustIsRaw(flight) &&
    barometerDisputesClimb(flight.vehicle, flight.nowS) &&
    !barometerIsOut(flight)
  );
}

/** The hold would keep the height no better than the brake, which also keeps the place. */
function onlyClimbRateIsFalse(flight: Flight): boolean {
  const { vehicle, nowS } = flight;
  const wasDisputed = (fresh(vehicle.climbCheck, nowS)?.agreedS ?? Infinity) < RELAPSE_S;
  const hasPosition = fresh(vehicle.position, nowS) && fresh(vehicle.estimator, nowS)?.valid;
  if (!wasDisputed || !hasPosition || thrustIsRaw(flight) || barometerIsOut(flight)) return false;
  return !OF_PLACE.some((name) => missed(flight, name, SUSPICION_S));
}

/** An estimator takes a few seconds to settle on a fix that has come back, and scores badly meanwhile. */
function fixIsBack(flight: Flight): boolean {
  const { state, nowS } = flight;
  return (
    missed(flight, 'gps_fix', nowS - (holdUnderWay(state.supervisor)?.sinceS ?? nowS)) && !fixIsLost(flight)
  );
}

/** In calm air a sound receiver may repeat itself, once the hold has brought the vehicle to rest. */
function holdExplainsRepeats(flight: Flight): boolean {
  const { supervisor, detector } = flight.state;
  const beganInHold = (detector.repeatedFix?.sinceS ?? NaN) > (holdUnderWay(supervisor)?.sinceS ?? NaN);
  return beganInHold && isReckonedStill(flight);
}

export const receiverIsFrozen = (flight: Flight): boolean =>
  (isSuspect(flight, 'position') || isSuspect(flight, 'height')) &&
  isFrozen(flight.state.detector.repeatedFix) &&
  !holdExplainsRepeats(flight);

/** The fix moves as the vehicle does, and only its place is disputed. */
function onlyPlaceIsDisputed(flight: Flight): boolean {
  const isMissed = (name: Prediction) => missed(flight, name, RECENT_S);
  if (!isSuspect(flight, 'position') || !canLean(flight) || FIX_GOES_WRONG.some(isMissed)) return false;
  return !OF_VELOCITY.some(isMissed) || fixAgrees(flight.state.reckoning);
}

/** The fix has leapt in this hold, and not come back. */
function hasLeapt({ state }: Flight): boolean {
  return hasLeaptSince(
    state.detector.fixSteps,
    (holdUnderWay(state.supervisor)?.sinceS ?? Infinity) - SUSPICION_S,
  );
}

/** Call each cycle, before the decision. */
export function noteWhatSteers({ state, vehicle, autopilot }: Flight): void {
  if (isInterrupted(state.supervisor)) return;
  const { last } = state.steering;
  state.steersByPlace =
    autopilot.modeKind(vehicle.mode) !== 'setpoint' || (last !== 'velocity' && last !== 'attitude');
}

/**
 * The fix jumped in this hold and has not come back, and the estimate has followed it. Nothing can say which place
 * was right. That harms no agent that flies by velocity alone, but it moves every target, fence and zone.
 */
export function isDisplaced(flight: Flight): boolean {
  const { level, steersByPlace, flowTable } = flight.state;
  return (
    level === 'known' &&
    hasLeapt(flight) &&
    (steersByPlace || flowTable.agents.length > 0 || flowTable.site !== undefined)
  );
}

/** The autopilot's brake would follow the barometer into the ground, where the steady hold can keep GPS's height. */
function heightRunsAway(flight: Flight): boolean {
  const { positionTrusted, detector } = flight.state;
  return (
    positionTrusted && barometerIsOut(flight) && leadsEstimateAway(detector.heightVote) && canLean(flight)
  );
}

/** The first that is true is the cause. */
const CAUSES = {
  frozen_fix: receiverIsFrozen,
  climb_in_place: (now: Flight) => holdKeepsHeightBetter(now) && now.state.positionTrusted && canLean(now),
  climb_rate: holdKeepsHeightBetter,
  accelerometer: (now: Flight) => now.state.positionDoubt?.blames === 'accelerometer' && now.vehicle.hasFix,
  control: (now: Flight) => isSuspect(now, 'motors') || isSuspect(now, 'attitude'),
  heading: (now: Flight) => isSuspect(now, 'heading') && now.state.positionTrusted,
  climb_only: (now: Flight) => isSuspect(now, 'height', RELAPSE_S) && onlyClimbRateIsFalse(now),
  displaced: isDisplaced,
  no_fix: (now: Flight) => isSuspect(now, 'position') && now.state.detector.lastBad?.channel === 'gps_fix',
  fix_back: (now: Flight) => isSuspect(now, 'position') && fixIsBack(now),
  jump: (now: Flight) => hasLeapt(now) && onlyPlaceIsDisputed(now),
  place: onlyPlaceIsDisputed,
  position: (now: Flight) => isSuspect(now, 'position'),
  false_height: heightRunsAway,
  baro_drift: (now: Flight) => barometerIsOut(now) && !missed(now, 'height_ratio', SUSPICION_S),
  barometer: barometerIsOut,
  other: () => true,
};

export interface Response {
  /** Whether the autopilot's brake and Return may be used. `trusted`: if no channel suspects the position. */
  brake: 'no' | 'trusted' | 'yes' | 'at_once';
  /** The steady hold may lean and descend, unless the config says `level`. */
  steady: boolean;
  /** Whose climb rate a hold on raw thrust believes when the two disagree. `gps`: and any hold keeps GPS's height. */
  height: 'barometer' | 'estimator' | 'gps';
  /** Under `fallback: auto`, the multiple of `hold_timeout_s` for which the fault may go on. */
  timeout: number;
  /** Under `fallback: auto`, the multiple of `operator_wait_s` for which a latch brakes and waits for a human. */
  wait: number;
  /** What the autopilot's Land would do. `falls` is on raw thrust, where the guard's own descent would not. */
  land: 'sound' | 'may_fall' | 'falls';
}

// prettier-ignore
const RESPONSES: Record<keyof typeof CAUSES, Response> = {
  frozen_fix:     { brake: 'no',      steady: true,  height: 'barometer', timeout: 2 / 3, wait: 0, land: 'falls' },
  climb_in_place: { brake: 'no',      steady: true,  height: 'barometer', timeout: 12,    wait: 0, land: 'falls' },
  climb_rate:     { brake: 'no',      steady: true,  height: 'barometer', timeout: 2,     wait: 0, land: 'falls' },
  accelerometer:  { brake: 'at_once', steady: false, height: 'barometer', timeout: 1,     wait: 0, land: 'sound' },
  control:        { brake: 'trusted', steady: false, height: 'barometer', timeout: 1,     wait: 0, land: 'sound' },
  heading:        { brake: 'trusted', steady: true,  height: 'barometer', timeout: 1,     wait: 1, land: 'sound' },
  climb_only:     { brake: 'yes',     steady: true,  height: 'barometer', timeout: 2,     wait: 1, land: 'sound' },
  displaced:      { brake: 'yes',     steady: true,  height: 'barometer', timeout: 1,     wait: 1, land: 'sound' },
  no_fix:         { brake: 'no',      steady: true,  height: 'barometer', timeout: 2 / 3, wait: 0, land: 'sound' },
  fix_back:       { brake: 'no',      steady: true,  height: 'barometer', timeout: 2,     wait: 0, land: 'sound' },
  jump:           { brake: 'no',      steady: true,  height: 'barometer', timeout: 6,     wait: 0, land: 'may_fall' },
  place:          { brake: 'no',      steady: true,  height: 'barometer', timeout: 2,     wait: 0, land: 'may_fall' },
  position:       { brake: 'no',      steady: true,  height: 'barometer', timeout: 1,     wait: 0, land: 'may_fall' },
  false_height:   { brake: 'no',      steady: true,  height: 'gps',       timeout: 36,    wait: 0, land: 'sound' },
  baro_drift:     { brake: 'trusted', steady: true,  height: 'estimator', timeout: 2,     wait: 1, land: 'sound' },
  barometer:      { brake: 'trusted', steady: true,  height: 'estimator', timeout: 1,     wait: 1, land: 'sound' },
  other:          { brake: 'trusted', steady: true,  height: 'barometer', timeout: 1,     wait: 1, land: 'sound' },
};

export function responseTo(flight: Flight): Response {
  const causes = Object.keys(CAUSES) as (keyof typeof CAUSES)[];
  return RESPONSES[causes.find((cause) => CAUSES[cause](flight)) ?? 'other'];
}

/** How long into a hold the fault may go on before the guard latches. */
export function holdTimeoutS(flight: Flight): number {
  const { fallback, hold_timeout_s: timeoutS } = flight.config;
  return fallback === 'auto' ? responseTo(flight).timeout * timeoutS : timeoutS;
}

/** How long a latch brakes and waits for a human. */
export function operatorWaitS(flight: Flight): number {
  const { fallback, operator_wait_s: waitS } = flight.config;
  if (fallback !== 'auto') return Infinity;
  const isLow = (flight.vehicle.battery?.percent ?? NaN) <= LOW_BATTERY_PERCENT;
  return responseTo(flight).wait * (isLow ? Math.min(waitS, LOW_BATTERY_WAIT_S) : waitS);
}

/** An estimator that resets, as for a false height, doubts its place for a moment. That ends no brake. */
function brakesThroughReset(flight: Flight): boolean {
  const { state, vehicle, autopilot, nowS } = flight;
  return (
    autopilot.modeKind(vehicle.mode) === 'brake' &&
    state.levelReason.endsWith('_sigma') &&
    !isSuspect(flight, 'position') &&
    nowS - (state.positionDoubt?.sinceS ?? -Infinity) < RESET_S
  );
}

/** Whether the autopilot can be left to keep the vehicle's place and height. */
export function mayBrake(flight: Flight): boolean {
  const { brake } = responseTo(flight);
  return brake === 'trusted' ? flight.state.positionTrusted || brakesThroughReset(flight) : brake !== 'no';
}

export const landWouldFall = (flight: Flight): boolean => responseTo(flight).land === 'falls';

/** The estimate to lean by, if the config, the estimate and the cause all allow a steady hold. */
export function leaningFilter(flight: Flight): Filter | undefined {
  return flight.config.hold === 'steady' && responseTo(flight).steady ? soundFilter(flight) : undefined;
}

export function believedClimbMps(flight: Flight): number {
  // Each reset of an estimator that fights a frozen receiver steps its climb rate.
  const ownMps = receiverIsFrozen(flight) ? ownClimbMps(flight) : undefined;
  if (ownMps !== undefined) return ownMps;
  const source = responseTo(flight).height === 'barometer' ? climbMps : estimatedClimbMps;
  return source(flight.vehicle, flight.nowS);
}

/** Above home by GPS, where the barometer and the estimate are both false. */
export function trueHeightM(flight: Flight): number | undefined {
  return responseTo(flight).height === 'gps' ? flight.state.detector.heightVote.gps?.heightM : undefined;
}
