import type { Config } from '../schema/config.js';
import type { MessageOf } from '../schema/records.js';
import type { Sample } from '../schema/samples.js';
import type { Channel, Moment, Source } from './channel.js';
import { positionVelocity } from './channels/position-velocity.js';
import { testRatios } from './channels/test-ratios.js';
import { validity } from './channels/validity.js';
import { BAD_SIGMAS, bandOf, type History, showsDrift, summarise, withOutcome } from './history.js';

const CHANNELS: readonly Channel<unknown>[] = [positionVelocity, testRatios, validity];

/** Keeps NaN and Infinity out of the record. */
const MAX_SIGMAS = 1000;

export interface Detector {
  channels: unknown[];
  /** Each channel's worst score since the last cycle. */
  pending: Record<string, number>;
  history: History;
  accusedS: Record<Source, number>;
  /** The channel of the last bad outcome, and when that was. */
  lastBad: { channel: string; atS: number } | undefined;
}

export function newDetector(): Detector {
  return {
    channels: CHANNELS.map((channel) => channel.initial()),
    pending: {},
    history: [],
    accusedS: { position: -Infinity, height: -Infinity, heading: -Infinity },
    lastBad: undefined,
  };
}

/** After the autopilot restarts, no earlier sample predicts anything. The history stays. */
export function forgetPredictions(detector: Detector): void {
  detector.channels = newDetector().channels;
}

export function scoreSample(detector: Detector, sample: Sample, moment: Moment): void {
  CHANNELS.forEach((channel, index) => {
    for (const score of channel.observe(detector.channels[index], sample, moment)) {
      // Rounded down, so that the recorded score is the one that was judged, and short.
      const sigmas = score.sigmas < MAX_SIGMAS ? Math.floor(score.sigmas * 100) / 100 : MAX_SIGMAS;
      detector.pending[score.channel] = Math.max(detector.pending[score.channel] ?? 0, sigmas);
      if (sigmas >= BAD_SIGMAS) detector.accusedS[score.accuses] = moment.nowS;
    }
  });
}

function worstPending({ pending }: Detector): [channel: string, sigmas: number] | undefined {
  let worst: [string, number] | undefined;
  for (const entry of Object.entries(pending)) if (!worst || entry[1] > worst[1]) worst = entry;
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
