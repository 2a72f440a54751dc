import { horizontalLength } from '../../geometry/vector.js';
import type { Config } from '../../schema/config.js';
import type { Profile } from '../../schema/profile.js';
import type { MessageOf, Prediction } from '../../schema/records.js';
import type { Sample } from '../../schema/samples.js';
import type { Errors, Moment, Source } from './channel.js';
import { validity } from './channels/validity.js';
import { followFix, type RepeatedFix } from './frozen-fix.js';
import { type GpsUse, newGpsUse, withoutUnusedFix } from './gps-use.js';
import { BAD_SIGMAS, bandOf, type History, showsDrift, summarise, withOutcome } from './history.js';
import { CHANNELS, EXPECTATIONS, sigmaOf } from './predictions.js';
import { recentSpeedMps, wideningAt } from './speed.js';

/** Keeps NaN and Infinity out of the record. */
const MAX_SIGMAS = 1000;

export interface Detector {
  channels: unknown[];
  /** The autopilot's clock less the kernel's, at the last sample that had a stamp. */
  clockOffsetS: number;
  gpsUse: GpsUse;
  repeatedFix?: RepeatedFix;
  /** When the vehicle was last on the ground, or had come back down near it. */
  groundedS: number;
  wasAloft: boolean;
  speed: { mps: number; atS: number };
  /** Each channel's worst score since the last cycle. */
  pending: Record<string, number>;
  history: History;
  suspectedS: Record<Source, number>;
  /** When each prediction last had a bad score. */
  missedS: Partial<Record<Prediction, number>>;
  /** The channel of the last bad outcome, and when that was. */
  lastBad: { channel: string; atS: number } | undefined;
}

export function newDetector(): Detector {
  return {
    channels: CHANNELS.map((channel) => channel.initial()),
    clockOffsetS: NaN,
    groundedS: -Infinity,
    wasAloft: false,
    speed: { mps: 0, atS: 0 },
    pending: {},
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

export function scoreSample(
  detector: Detector,
  sample: Sample,
  situation: Omit<Moment, 'bootS' | 'widening' | 'isBad'>,
  profile: Profile | undefined,
): void {
  const { nowS, armed, airborne, aloft, rotors, maxGpsAgeS } = situation;
  if ('bootS' in sample) detector.clockOffsetS = sample.bootS - nowS;
  if (sample.type === 'position') {
    const { mps, atS } = detector.speed;
    detector.speed = {
      mps: recentSpeedMps(mps, horizontalLength(sample.velocityNedMps), nowS - atS),
      atS: nowS,
    };
  }
  // A touchdown jolts the estimator seconds before the autopilot says that it has landed.
  detector.wasAloft = aloft || (airborne && detector.wasAloft);
  if (!airborne || (detector.wasAloft && !aloft)) detector.groundedS = nowS;
  const airborneS = nowS - detector.groundedS;
  const moment: Moment = {
    nowS,
    armed,
    airborne,
    aloft,
    rotors,
    maxGpsAgeS,
    bootS: nowS + detector.clockOffsetS,
    widening: wideningAt(detector.speed.mps),
    isBad: (prediction, error) => !(error / sigmaOf(prediction, profile, airborneS) < BAD_SIGMAS),
  };
  const judged = withoutUnusedFix(detector.gpsUse, sample, airborne);
  if (judged.type === 'gps') detector.repeatedFix = followFix(detector.repeatedFix, judged, nowS);
  CHANNELS.forEach((channel, index) => {
    const errors: Errors | undefined = channel.observe(detector.channels[index], judged, moment);
    if (!errors) return;
    for (const [prediction, error] of Object.entries(errors) as [Prediction, number][]) {
      const exact = error / sigmaOf(prediction, profile, airborneS);
      // Rounded down, so that the recorded score is the one that was judged, and short.
      const sigmas = exact < MAX_SIGMAS ? Math.floor(exact * 100) / 100 : MAX_SIGMAS;
      detector.pending[prediction] = Math.max(detector.pending[prediction] ?? 0, sigmas);
      if (sigmas < BAD_SIGMAS) continue;
      detector.suspectedS[EXPECTATIONS[prediction].suspects] = detector.missedS[prediction] = nowS;
    }
  });
}

function worstPending({ pending }: Detector): [channel: string, sigmas: number] | undefined {
  let worst: [string, number] | undefined;
  // This runs for every sample, and Object.entries would allocate for each.
  for (const channel in pending) {
    const sigmas = pending[channel] ?? 0;
    if (!worst || sigmas > worst[1]) worst = [channel, sigmas];
  }
  return worst;
}

/** Whether the pending cycle would be the first to meet BAUD's precondition. */
export function wouldStartDrift(detector: Detector, baud: Config['baud']): boolean {
  const worst = worstPending(detector);
  // Once the window holds M outcomes, only a bad one can complete the precondition.
  if (!worst || (worst[1] < BAD_SIGMAS && detector.history.length >= baud.min_outcomes)) return false;
  const next = withOutcome(detector.history, bandOf(worst[1]), baud);
  return showsDrift(summarise(next), baud) && !showsDrift(summarise(detector.history), baud);
}

/** Moves the worst new score into the history. A cycle with no new score has no outcome. */
export function takeOutcome(
  detector: Detector,
  baud: Config['baud'],
  stampNs: number,
): MessageOf<'/predictions/outcomes'> | undefined {
  const worst = worstPending(detector);
  if (!worst) return undefined;
  const [channel, score] = worst;
  const outcome = {
    actual_belief_stamp_sim_ns: stampNs,
    channel,
    score,
    verdict: bandOf(score),
    scores: detector.pending,
  };
  detector.pending = {};
  detector.history = withOutcome(detector.history, outcome.verdict, baud);
  if (score >= BAD_SIGMAS) detector.lastBad = { channel, atS: stampNs / 1e9 };
  return outcome;
}
