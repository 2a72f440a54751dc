// What the guard does about a fault depends on which sensor the channels accuse. docs/holds.md explains each row.
import type { Source } from '../drift/channel.js';
import { barometerDisputesClimb } from '../vehicle/state.js';
import type { Flight } from './step.js';

/** A sensor is trusted again this long after a channel last accused it. */
export const ACCUSATION_S = 5;
/** Of the slowest receiver. */
const FIX_PERIOD_S = 1;
/** A barometer that steps back looks like a false climb rate until the height has settled again. */
const BAROMETER_DOUBT_S = 15;

const accused = ({ state, nowS }: Flight, source: Source) =>
  nowS - state.detector.accusedS[source] <= ACCUSATION_S;
const barometerIsOut = ({ state, nowS }: Flight) =>
  nowS - (state.detector.missedS.barometer_gps ?? -Infinity) <= BAROMETER_DOUBT_S;

/** On raw thrust the hold can follow the barometer, where the autopilot would follow its estimate. */
function holdKeepsHeightBetter(flight: Flight): boolean {
  const { vehicle, autopilot, nowS } = flight;
  const isRaw = autopilot.thrustModel(vehicle.parameters)?.kind === 'raw';
  return isRaw && barometerDisputesClimb(vehicle, nowS) && !barometerIsOut(flight);
}

/** An estimator takes a few seconds to settle on a fix that has come back, and scores badly meanwhile. */
function fixIsBack({ state, nowS }: Flight): boolean {
  const lostS = state.detector.missedS.gps_fix ?? -Infinity;
  return lostS >= (state.intervention?.sinceS ?? nowS) && nowS - lostS > FIX_PERIOD_S;
}

/** The first that is true is the cause. */
const CAUSES = {
  climb_rate: (now: Flight) => accused(now, 'height') && holdKeepsHeightBetter(now),
  control: (now: Flight) => accused(now, 'motors') || accused(now, 'attitude'),
  heading: (now: Flight) => accused(now, 'heading'),
  no_fix: (now: Flight) => accused(now, 'position') && now.state.detector.lastBad?.channel === 'gps_fix',
  fix_back: (now: Flight) => accused(now, 'position') && fixIsBack(now),
  position: (now: Flight) => accused(now, 'position'),
  barometer: barometerIsOut,
  other: () => true,
};

export interface Response {
  /** The autopilot's brake and Return may be used, if the position is trusted too. */
  brake: boolean;
  /** The steady hold may lean and descend, if the config asks for it. */
  steady: boolean;
  /** Whose climb rate a hold on raw thrust believes when the two disagree. */
  height: 'barometer' | 'estimator';
  /** Under `fallback: auto`, the multiple of `hold_timeout_s` for which the fault may go on. */
  patience: number;
  /** Under `fallback: auto`, a latch brakes and waits for a human before it lands. */
  waits: boolean;
}

// prettier-ignore
const RESPONSES: Record<keyof typeof CAUSES, Response> = {
  climb_rate: { brake: false, steady: true,  height: 'barometer', patience: 6,     waits: false },
  control:    { brake: true,  steady: false, height: 'barometer', patience: 1,     waits: false },
  heading:    { brake: true,  steady: false, height: 'barometer', patience: 1,     waits: true },
  no_fix:     { brake: false, steady: true,  height: 'barometer', patience: 2 / 3, waits: false },
  fix_back:   { brake: false, steady: true,  height: 'barometer', patience: 2,     waits: false },
  position:   { brake: false, steady: true,  height: 'barometer', patience: 1,     waits: false },
  barometer:  { brake: true,  steady: true,  height: 'estimator', patience: 1,     waits: true },
  other:      { brake: true,  steady: true,  height: 'barometer', patience: 1,     waits: true },
};

export function responseTo(flight: Flight): Response {
  const causes = Object.keys(CAUSES) as (keyof typeof CAUSES)[];
  return RESPONSES[causes.find((cause) => CAUSES[cause](flight)) ?? 'other'];
}

/** Whether the autopilot can be left to keep the vehicle's place and height. */
export function mayBrake(flight: Flight): boolean {
  return flight.state.positionTrusted && responseTo(flight).brake;
}
