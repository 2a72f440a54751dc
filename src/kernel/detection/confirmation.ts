// When a miss is a bad outcome. One odd reading says that a sensor misbehaves, which earns an advisory. The state
// that the agent flies by is in doubt only when the miss is gross, or when an independent sensor bears it out.
import type { Prediction } from '../../schema/records.js';
import { type HeightVote, isSetAside } from './height-vote.js';
import { BAD_SIGMAS } from './history.js';
import { EXPECTATIONS } from './predictions.js';

/** Evidence is of one moment if it is no further apart than this. */
const WITNESS_S = 2;
/** Of the default sigma. A vehicle whose profile is this tight needs no margin. */
const QUIET_SHARE = 1 / 3;

type Witnesses = Partial<Record<Prediction, number>>;

interface Rule {
  /** The score from which it needs no witness. Without one, it always does. */
  alone?: number;
  /** Below this score, in default sigmas, no witness is enough. */
  least?: number;
  /** Any of these confirms it, from the given score. */
  witnesses?: Witnesses;
}

const ALWAYS: Rule = { alone: BAD_SIGMAS };
const ADVISES: Rule = {};
/** A test ratio of 8. An estimator rides out a sensor that it rejects, but this one is no sensor any more. */
const FAR_BEYOND_THE_GATE = 24;

/** The accelerometers and the velocity sensor disagree, so the estimate's velocity is suspect. */
const VELOCITY_IS_OFF: Witnesses = { velocity_ratio: 3, velocity_ratio_long: 3, gps_velocity: 3 };
/** Something that no radio signal reaches, or the receiver itself, says that GPS is wrong. */
const GPS_IS_DISPUTED: Witnesses = { gps_spoofing: 3, gps_receivers: 3, flow_velocity: 3, vision_travel: 3 };
/** The height moves against the climb rate when a barometer is noisy too. The receiver's climb rate tells which. */
const CLIMB_RATE_IS_OFF: Witnesses = { velocity_ratio: 2, velocity_ratio_long: 2 };
/** A receiver's height wanders by itself. The estimator or a rangefinder tells whether it matters. */
const HEIGHT_IS_OFF: Witnesses = { height_ratio_long: 3, range_height: 4 };

const RULES: Record<Prediction, Rule> = {
  estimate_valid: ALWAYS,
  gps_fix: ALWAYS,
  attitude_tracking: ALWAYS,
  upset: ALWAYS,
  // Each of these already sets one sensor against another, or against the estimate.
  velocity_ratio: ALWAYS,
  // Until they stay near the gate, the estimator still accepts the sensor.
  velocity_ratio_long: { alone: 6.5 },
  position_ratio_long: { alone: 10.5 },
  gps_walk: { alone: 3.6, witnesses: { gps_position: 3, gps_jamming: 3, ...GPS_IS_DISPUTED } },
  gps_position: { alone: 4, witnesses: { position_ratio: 3, ...VELOCITY_IS_OFF } },
  gps_velocity: { alone: 4, witnesses: { position_velocity: 3, compass_ratio: 3, velocity_ratio: 2 } },

  position_velocity: { alone: 5, witnesses: { compass_ratio: 3, position_ratio: 3, ...VELOCITY_IS_OFF } },
  position_velocity_long: { alone: 4, witnesses: VELOCITY_IS_OFF },
  position_ratio: { alone: 5, witnesses: { gps_position: 3, gps_track: 3, ...VELOCITY_IS_OFF } },
  gps_track: { alone: 5.5, witnesses: { gps_jamming: 3, ...GPS_IS_DISPUTED } },
  height_velocity: { alone: 10, witnesses: CLIMB_RATE_IS_OFF },
  height_velocity_long: { alone: 6, witnesses: CLIMB_RATE_IS_OFF },
  height_ratio: {
    alone: FAR_BEYOND_THE_GATE,
    witnesses: { height_velocity: 3, barometer_gps: 3, ...CLIMB_RATE_IS_OFF },
  },
  barometer_gps: { alone: 4.5, witnesses: HEIGHT_IS_OFF },
  barometer_gps_long: { alone: 4, witnesses: HEIGHT_IS_OFF },

  // A wrong heading shows as acceleration in the wrong direction.
  compass_ratio: { alone: FAR_BEYOND_THE_GATE, witnesses: { position_velocity: 3, ...VELOCITY_IS_OFF } },
  compass_ratio_long: { witnesses: VELOCITY_IS_OFF },
  compass_in_use: { witnesses: VELOCITY_IS_OFF },
  // A change of wind looks the same as a false velocity, but the accelerometers feel it too.
  drag_model: { witnesses: { ...GPS_IS_DISPUTED, ...VELOCITY_IS_OFF, velocity_ratio: 1.6 } },
  // So does ground that moves, or a spare receiver that is the one at fault.
  flow_velocity: { witnesses: { gps_spoofing: 3, gps_receivers: 3, vision_travel: 3, ...VELOCITY_IS_OFF } },
  vision_travel: { witnesses: { gps_spoofing: 3, gps_receivers: 3, ...VELOCITY_IS_OFF } },
  gps_receivers: { witnesses: { gps_spoofing: 3 } },
  // Hard flying unbalances healthy motors for a moment, and drives them to their limit.
  motor_balance: { least: 6, witnesses: { motor_reserve: 3, attitude_tracking: 2 } },

  height_ratio_long: ADVISES,
  gps_step: ADVISES,
  gps_spare: ADVISES,
  gps_spoofing: ADVISES,
  gps_jamming: ADVISES,
  range_height: ADVISES,
  motor_reserve: ADVISES,
  vibration: ADVISES,
};

/** Each prediction's highest score of the last moments. */
export type RecentScores = Partial<Record<Prediction, { score: number; atS: number }>>;

export function noteScore(recent: RecentScores, prediction: Prediction, score: number, nowS: number): void {
  const peak = (recent[prediction] ??= { score, atS: nowS });
  if (score < peak.score && nowS - peak.atS <= WITNESS_S) return;
  peak.score = score;
  peak.atS = nowS;
}

/** The margin above the limit is for vehicles unknown. A profile that has found this one quiet needs less of it. */
function aloneScore(prediction: Prediction, alone: number, fitted: number): number {
  const { sigma, leastSigma } = EXPECTATIONS[prediction];
  if (fitted >= sigma) return alone;
  if (alone === FAR_BEYOND_THE_GATE) return (alone * sigma) / fitted;
  const quiet = Math.max(leastSigma, QUIET_SHARE * sigma);
  const unknown = fitted > quiet ? (fitted - quiet) / (sigma - quiet) : 0;
  return BAD_SIGMAS + (alone - BAD_SIGMAS) * unknown;
}

export interface Scored {
  prediction: Prediction;
  score: number;
  /** The one in force, which the score is in. */
  sigma: number;
}

/** A profile makes no witness keener, or everyday noise would confirm a change of wind. */
export const defaultScore = ({ prediction, score, sigma }: Scored): number =>
  score * Math.min(1, sigma / EXPECTATIONS[prediction].sigma);

interface Testimony {
  recent: RecentScores;
  /** When each prediction last gave a bad outcome. */
  missedS: Partial<Record<Prediction, number>>;
  heightVote: HeightVote;
}

const OF_BAROMETER_AND_GPS = ['barometer_gps', 'barometer_gps_long'] as const;
/** PX4 reports the worst ratio of its height sensors. */
const OF_BAROMETER: readonly Prediction[] = [...OF_BAROMETER_AND_GPS, 'height_ratio'];

/** Whether the barometer and GPS have given bad outcomes, and miss each other still. */
export function disputesHeight({ recent, missedS, heightVote }: Testimony, nowS: number): boolean {
  return OF_BAROMETER_AND_GPS.some((name) =>
    heightVote.provedS === undefined
      ? nowS - (missedS[name] ?? -Infinity) <= WITNESS_S
      : (recent[name]?.score ?? 0) >= BAD_SIGMAS,
  );
}

/** Whether a score is a bad outcome. */
export function isConfirmed(
  scored: Scored,
  { recent, missedS, heightVote }: Testimony,
  nowS: number,
): boolean {
  const { prediction, score, sigma } = scored;
  if (score < BAD_SIGMAS || (isSetAside(heightVote, nowS) && OF_BAROMETER.includes(prediction))) return false;
  const { alone, least = 0, witnesses = {} } = RULES[prediction];
  if (defaultScore(scored) < least) return false;
  // Once bad, a miss that could be so alone stays bad until it ends.
  const goesOn = nowS - (missedS[prediction] ?? -Infinity) <= WITNESS_S;
  if (alone !== undefined && (goesOn || score >= aloneScore(prediction, alone, sigma))) return true;
  return (Object.entries(witnesses) as [Prediction, number][]).some(([witness, fromScore]) => {
    const peak = recent[witness];
    return peak !== undefined && peak.score >= fromScore && nowS - peak.atS <= WITNESS_S;
  });
}
