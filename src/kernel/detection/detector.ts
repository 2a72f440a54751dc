import { horizontalLength } from '../../geometry/vector.js';
import type { Config } from '../../schema/config.js';
import type { Profile } from '../../schema/profile.js';
import type { MessageOf, Prediction } from '../../schema/records.js';
import type { Sample } from '../../schema/samples.js';
import { type Advisories, newAdvisories, weighScore } from './advisories.js';
import type { Errors, Moment, Source } from './channel.js';
import { validity } from './channels/validity.js';
import {
  defaultScore,
  disputesHeight,
  isConfirmed,
  noteScore,
  type RecentScores,
  type Scored,
} from './confirmation.js';
import {
  allowedMiss,
  type FixSteps,
  newFixSteps,
  noteSource,
  settledS,
  withoutStepRatios,
} from './fix-steps.js';
import { followFix, type RepeatedFix } from './frozen-fix.js';
import { type GpsUse, newGpsUse, withoutUnusedFix } from './gps-use.js';
import { type Growth, hasGrown } from './growth.js';
import { type HeightVote, newHeightVote, takeVote } from './height-vote.js';
import { BAD_SIGMAS, bandOf, type History, showsDrift, summarise, withOutcome } from './history.js';
import { CHANNELS, channelsReading, EXPECTATIONS, sigmaOf } from './predictions.js';
import { type Evidence, newReceivers, type Receivers, withSpareSetApart } from './receivers.js';
import { recentSpeedMps, wideningAt } from './speed.js';

/** Keeps NaN and Infinity out of the record. */
const MAX_SIGMAS = 1000;
/** A barometer is off by metres in a big vehicle's own downwash, so a landing may begin this high by the estimate. */
const LOW_M = 6;
/** No advisory is raised this soon after a bad outcome. */
const AFTER_BAD_S = 3;

export interface Detector {
  channels: unknown[];
  /** The autopilot's clock less the kernel's, at the last sample that had a stamp. */
  clockOffsetS: number;
  gpsUse: GpsUse;
  receivers: Receivers;
  fixSteps: FixSteps;
  heightVote: HeightVote;
  repeatedFix?: RepeatedFix;
  /** When the vehicle was last on the ground, or had come back down near it. */
  groundedS: number;
  /** In this flight: 0 near the ground, 1 low, 2 higher. */
  highestReach: number;
  speed: { mps: number; atS: number };
  /** Each channel's worst score since the last cycle. */
  pending: Record<string, number>;
  /** The worst of those, which each frame asks for. */
  worstPending: number | undefined;
  /** Those over the limit that nothing confirmed. */
  unconfirmed: Record<string, number> | undefined;
  recent: RecentScores;
  growth: Growth;
  advisories: Advisories;
  history: History;
  suspectedS: Record<Source, number>;
  /** When each prediction last gave a bad outcome. */
  missedS: Partial<Record<Prediction, number>>;
  /** The channel of the last bad outcome, and when that was. */
  lastBad: { channel: string; atS: number } | undefined;
}

export function newDetector(): Detector {
  return {
    channels: CHANNELS.map((channel) => channel.initial()),
    clockOffsetS: NaN,
    groundedS: -Infinity,
    highestReach: 0,
    speed: { mps: 0, atS: 0 },
    pending: {},
    worstPending: undefined,
    unconfirmed: undefined,
    recent: {},
    growth: {},
    advisories: newAdvisories(),
    receivers: newReceivers(),
    fixSteps: newFixSteps(),
    heightVote: newHeightVote(),
    history: [],
    suspectedS: {
      position: -Infinity,
      height: -Infinity,
      heading: -Infinity,
      attitude: -Infinity,
      motors: -Infinity,
    },
    missedS: {},
    gpsUse: newGpsUse(),
    lastBad: undefined,
  };
}

/** After the autopilot restarts, no earlier sample predicts anything. The history stays. */
export function forgetPredictions(detector: Detector): void {
  detector.channels = newDetector().channels;
}

/** For a flight that is known to have relied on GPS: its absence is then a fault from the first sample on. */
export function expectFix(detector: Detector, nowS: number): void {
  detector.gpsUse.state = 'in_use';
  detector.channels[CHANNELS.indexOf(validity)] = { ...validity.initial(), fixS: nowS, gpsS: nowS };
}

export type Situation = Omit<Moment, 'bootS' | 'widening' | 'fixSteps' | 'isMiss' | 'isBad'>;

/** What the channels are shown of a sample. */
function evidenceIn(detector: Detector, sample: Sample, { nowS, airborne }: Situation): Evidence {
  const evidence = withoutUnusedFix(
    detector.gpsUse,
    withSpareSetApart(detector.receivers, sample, nowS),
    airborne,
  );
  if (evidence.type === 'gps') {
    detector.repeatedFix = followFix(detector.repeatedFix, evidence, nowS);
    noteSource(detector.fixSteps, evidence, nowS);
  }
  return withoutStepRatios(detector.fixSteps, evidence, nowS);
}

function takeScore(detector: Detector, scored: Scored, { nowS, airborne, clearanceM }: Moment): void {
  const { prediction, score } = scored;
  noteScore(detector.recent, prediction, defaultScore(scored), nowS);
  const [isMiss, isBad] = [score >= BAD_SIGMAS, isConfirmed(scored, detector, nowS)];
  const scores = isMiss && !isBad ? (detector.unconfirmed ??= {}) : detector.pending;
  scores[prediction] = Math.max(scores[prediction] ?? 0, score);
  if (scores === detector.pending) detector.worstPending = Math.max(detector.worstPending ?? 0, score);
  if (isBad) detector.suspectedS[EXPECTATIONS[prediction].suspects] = detector.missedS[prediction] = nowS;

  const mayRaise = airborne && !isBad && nowS - (detector.lastBad?.atS ?? -Infinity) > AFTER_BAD_S;
  const isGrown = hasGrown(detector.growth, prediction, defaultScore(scored), nowS);
  weighScore(detector.advisories, { prediction, isMiss, isGrown, mayRaise, isLow: clearanceM < LOW_M, nowS });
}

/** For how long the vehicle has been clear of the ground. A touchdown jolts the estimator seconds before the autopilot knows of it. */
function clearOfGroundS(detector: Detector, { nowS, airborne, aloft, clearanceM }: Situation): number {
  const reach = !aloft ? 0 : clearanceM < LOW_M ? 1 : 2;
  detector.highestReach = airborne ? Math.max(detector.highestReach, reach) : 0;
  if (!airborne || reach < detector.highestReach) detector.groundedS = nowS;
  return nowS - detector.groundedS;
}

export function scoreSample(
  detector: Detector,
  sample: Sample,
  situation: Situation,
  profile: Profile | undefined,
): void {
  const { nowS, armed, airborne, aloft, clearanceM, rangeHeightM, maxGpsAgeS } = situation;
  if ('bootS' in sample) detector.clockOffsetS = sample.bootS - nowS;
  if (sample.type === 'position') {
    const { mps, atS } = detector.speed;
    detector.speed = {
      mps: recentSpeedMps(mps, horizontalLength(sample.velocityNedMps), nowS - atS),
      atS: nowS,
    };
  }
  const { fixSteps } = detector;
  const evidence = evidenceIn(detector, sample, situation);
  takeVote(
    detector.heightVote,
    evidence,
    situation,
    evidence.type === 'gps' && disputesHeight(detector, nowS),
  );
  const clearS = clearOfGroundS(detector, situation);
  const scoreOf = (prediction: Prediction, error: number): Scored => {
    const sigma = sigmaOf(prediction, profile, Math.min(clearS, settledS(fixSteps, nowS)));
    const exact = Math.max(0, error - allowedMiss(fixSteps, prediction, nowS)) / sigma;
    // Rounded down, so that the recorded score is the one that was judged, and short.
    return { prediction, sigma, score: exact < MAX_SIGMAS ? Math.floor(exact * 100) / 100 : MAX_SIGMAS };
  };
  const moment: Moment = {
    nowS,
    armed,
    airborne,
    aloft,
    clearanceM,
    rangeHeightM,
    maxGpsAgeS,
    fixSteps,
    bootS: nowS + detector.clockOffsetS,
    widening: wideningAt(detector.speed.mps),
    isMiss: (prediction, error) => scoreOf(prediction, error).score >= BAD_SIGMAS,
    isBad: (prediction, error) => isConfirmed(scoreOf(prediction, error), detector, nowS),
  };
  for (const { channel, index } of channelsReading(evidence.type)) {
    const errors: Errors | undefined = channel.observe(detector.channels[index], evidence, moment);
    if (!errors) continue;
    let prediction: Prediction;
    for (prediction in errors) takeScore(detector, scoreOf(prediction, errors[prediction] ?? NaN), moment);
  }
}

/** Whether the pending cycle would be the first to meet BAUD's precondition. */
export function wouldStartDrift(detector: Detector, baud: Config['baud']): boolean {
  const worst = detector.worstPending;
  // Once the window holds M outcomes, only a bad one can complete the precondition.
  if (worst === undefined || (worst < BAD_SIGMAS && detector.history.length >= baud.min_outcomes))
    return false;
  const next = withOutcome(detector.history, bandOf(worst), baud);
  return showsDrift(summarise(next), baud) && !showsDrift(summarise(detector.history), baud);
}

/** Moves the worst new score into the history. A cycle with no new score has no outcome. */
export function takeOutcome(
  detector: Detector,
  baud: Config['baud'],
  stampNs: number,
): MessageOf<'/predictions/outcomes'> | undefined {
  const worst = Object.entries(detector.pending).find(([, score]) => score === detector.worstPending);
  if (!worst) return undefined;
  const [channel, score] = worst;
  const outcome = {
    actual_belief_stamp_sim_ns: stampNs,
    channel,
    score,
    verdict: bandOf(score),
    scores: detector.pending,
    ...(detector.unconfirmed && { unconfirmed: detector.unconfirmed }),
  };
  detector.unconfirmed = undefined;
  detector.pending = {};
  detector.worstPending = undefined;
  detector.history = withOutcome(detector.history, outcome.verdict, baud);
  if (score >= BAD_SIGMAS) detector.lastBad = { channel, atS: stampNs / 1e9 };
  return outcome;
}
