// What the guard does about a fault depends on which sensor the channels suspect. docs/holds.md explains each row.
import type { Source } from '../detection/channel.js';
import { isFrozen } from '../detection/frozen-fix.js';
import { EXPECTATIONS } from '../detection/predictions.js';
import type { Prediction } from '../../schema/records.js';
import { barometerDisputesClimb, fresh } from '../vehicle/state.js';
import { holdUnderWay } from '../supervisor/view.js';
import type { Flight } from '../step.js';

/** A sensor is trusted again this long after a channel last suspected it. */
export const SUSPICION_S = 5;
/** Of the slowest receiver. */
const FIX_PERIOD_S = 1;
/** A barometer that steps back looks like a false climb rate until the height has settled again. */
const BAROMETER_DOUBT_S = 15;
/** ArduCopter distrusts its IMU for 10 s at a time (BAD_IMU_DATA_HOLD_MS), and looks well meanwhile. */
const RELAPSE_S = 20;

/** The velocity's test ratio has the climb rate in it, so it alone says nothing against the position. */
const HORIZONTAL_PREDICTIONS = (Object.keys(EXPECTATIONS) as Prediction[]).filter(
  (name) => EXPECTATIONS[name].suspects === 'position' && !name.startsWith('velocity_ratio'),
);

const isSuspect = ({ state, nowS }: Flight, source: Source, withinS = SUSPICION_S) =>
  nowS - state.detector.suspectedS[source] <= withinS;
const missed = ({ state, nowS }: Flight, prediction: Prediction, withinS: number) =>
  nowS - (state.detector.missedS[prediction] ?? -Infinity) <= withinS;
const barometerIsOut = (flight: Flight) => missed(flight, 'barometer_gps', BAROMETER_DOUBT_S);

export const fixIsLost = (flight: Flight): boolean => missed(flight, 'gps_fix', FIX_PERIOD_S);

/** On raw thrust the hold can follow the barometer, where the autopilot would follow its estimate. */
export const thrustIsRaw = ({ vehicle, autopilot }: Flight): boolean =>
  autopilot.thrustModel(vehicle.parameters)?.kind === 'raw';

function holdKeepsHeightBetter(flight: Flight): boolean {
  return (
    thrustIsRaw(flight) && barometerDisputesClimb(flight.vehicle, flight.nowS) && !barometerIsOut(flight)
  );
}

/** The hold would keep the height no better than the brake, which also keeps the place. */
function onlyClimbRateIsFalse(flight: Flight): boolean {
  const { vehicle, nowS } = flight;
  const wasDisputed = (fresh(vehicle.climbCheck, nowS)?.agreedS ?? Infinity) < RELAPSE_S;
  const hasPosition = fresh(vehicle.position, nowS) && fresh(vehicle.estimator, nowS)?.valid;
  if (!wasDisputed || !hasPosition || thrustIsRaw(flight) || barometerIsOut(flight)) return false;
  return !HORIZONTAL_PREDICTIONS.some((name) => missed(flight, name, SUSPICION_S));
}

/** An estimator takes a few seconds to settle on a fix that has come back, and scores badly meanwhile. */
function fixIsBack(flight: Flight): boolean {
  const { state, nowS } = flight;
  return (
    missed(flight, 'gps_fix', nowS - (holdUnderWay(state.supervisor)?.sinceS ?? nowS)) && !fixIsLost(flight)
  );
}

/** The first that is true is the cause. */
const CAUSES = {
  frozen_fix: (now: Flight) => isSuspect(now, 'position') && isFrozen(now.state.detector.repeatedFix),
  climb_rate: (now: Flight) => isSuspect(now, 'height') && holdKeepsHeightBetter(now),
  control: (now: Flight) => isSuspect(now, 'motors') || isSuspect(now, 'attitude'),
  heading: (now: Flight) => isSuspect(now, 'heading'),
  climb_only: (now: Flight) => isSuspect(now, 'height', RELAPSE_S) && onlyClimbRateIsFalse(now),
  no_fix: (now: Flight) => isSuspect(now, 'position') && now.state.detector.lastBad?.channel === 'gps_fix',
  fix_back: (now: Flight) => isSuspect(now, 'position') && fixIsBack(now),
  position: (now: Flight) => isSuspect(now, 'position'),
  barometer: barometerIsOut,
  other: () => true,
};

export interface Response {
  /** Whether the autopilot's brake and Return may be used. `trusted`: if no channel suspects the position. */
  brake: 'no' | 'trusted' | 'yes';
  /** The steady hold may lean and descend, if the config asks for it. */
  steady: boolean;
  /** Whose climb rate a hold on raw thrust believes when the two disagree. */
  height: 'barometer' | 'estimator';
  /** Under `fallback: auto`, the multiple of `hold_timeout_s` for which the fault may go on. */
  timeout: number;
  /** Under `fallback: auto`, the multiple of `operator_wait_s` for which a latch brakes and waits for a human. */
  wait: number;
  /** Under `fallback: auto`. See early-landing.ts, and stepped-landing.ts for `watched`. */
  lands: 'early' | 'watched' | 'plain';
}

// prettier-ignore
const RESPONSES: Record<keyof typeof CAUSES, Response> = {
  frozen_fix: { brake: 'no',      steady: true,  height: 'barometer', timeout: 2 / 3, wait: 0, lands: 'watched' },
  climb_rate: { brake: 'no',      steady: true,  height: 'barometer', timeout: 2,     wait: 0, lands: 'watched' },
  control:    { brake: 'trusted', steady: false, height: 'barometer', timeout: 1,     wait: 0, lands: 'plain' },
  heading:    { brake: 'trusted', steady: false, height: 'barometer', timeout: 1,     wait: 1, lands: 'plain' },
  climb_only: { brake: 'yes',     steady: true,  height: 'barometer', timeout: 2,     wait: 1, lands: 'plain' },
  no_fix:     { brake: 'no',      steady: true,  height: 'barometer', timeout: 2 / 3, wait: 0, lands: 'early' },
  fix_back:   { brake: 'no',      steady: true,  height: 'barometer', timeout: 2,     wait: 0, lands: 'plain' },
  position:   { brake: 'no',      steady: true,  height: 'barometer', timeout: 1,     wait: 0, lands: 'watched' },
  barometer:  { brake: 'trusted', steady: true,  height: 'estimator', timeout: 1,     wait: 2, lands: 'plain' },
  other:      { brake: 'trusted', steady: true,  height: 'barometer', timeout: 1,     wait: 1, lands: 'plain' },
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
  return fallback === 'auto' ? responseTo(flight).wait * waitS : Infinity;
}

/** Whether the autopilot can be left to keep the vehicle's place and height. */
export function mayBrake(flight: Flight): boolean {
  const { brake } = responseTo(flight);
  return brake === 'yes' || (brake === 'trusted' && flight.state.positionTrusted);
}
