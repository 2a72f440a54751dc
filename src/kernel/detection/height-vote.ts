// When the barometer and GPS disagree, either may be wrong. The estimator's climb rate, which rests on the
// accelerometers and the receiver's Doppler shift, is a third voice.
import { SCALE_HEIGHT_M } from '../../geometry/atmosphere.js';
import type { Evidence } from './receivers.js';
import { follow, isContinuous } from './series.js';

const MEMORY_S = 30;
const SMOOTHING_S = 0.5;
/** The barometer is outvoted if it is this far from GPS, and the climb rate at most this share of that. */
const [LEAST_GAP_M, CLIMB_SHARE] = [4, 0.65];
/** The estimate has not followed it while it stays this near to GPS. */
const SOUND_M = 3;
/** For that long before the vehicle is given back. */
const PROOF_S = 3;
/** A drift parts the two by this much in each span, where a step does so in one. */
const [SPAN_S, LEAST_DRIFT_M, DRIFT_SPANS] = [4, 0.6, 3];

/** How far each has risen beyond GPS. */
type Gaps = Record<'barometer' | 'estimate' | 'climb', number>;

export interface HeightVote {
  /** Each from a datum of its own. `climb` is the climb rate's integral. */
  heightsM: Gaps;
  pressureHpa: number | undefined;
  estimateS: number;
  /** Smoothed, and as they have lately been. */
  gaps: { nowM: Gaps; usualM: Gaps; atS: number } | undefined;
  /** GPS's height above home, by the estimate's when the flight began. */
  gps: { datumM: number; heightM: number } | undefined;
  span: { gapM: number; atS: number; drifts: number };
  isOutvoted: boolean;
  /** Since when the barometer has been a cause of bad outcomes, outvoted, and not followed by the estimate. */
  provedS: number | undefined;
}

export const newHeightVote = (): HeightVote => ({
  heightsM: { barometer: 0, estimate: NaN, climb: 0 },
  pressureHpa: undefined,
  estimateS: NaN,
  gaps: undefined,
  gps: undefined,
  span: { gapM: 0, atS: -Infinity, drifts: 0 },
  isOutvoted: false,
  provedS: undefined,
});

const VOICES = ['barometer', 'estimate', 'climb'] as const;

function countSpan(vote: HeightVote, gapM: number, nowS: number): void {
  const { span } = vote;
  if (nowS - span.atS < SPAN_S) return;
  const grownM = gapM - span.gapM;
  const drifts = Math.abs(grownM) > LEAST_DRIFT_M ? span.drifts + Math.sign(grownM) : span.drifts / 2;
  vote.span = { gapM, atS: nowS, drifts: Math.max(-2 * DRIFT_SPANS, Math.min(drifts, 2 * DRIFT_SPANS)) };
}

function takeFix(vote: HeightVote, altitudeM: number, nowS: number, isDisputed: boolean): void {
  const { barometer, estimate, climb } = vote.heightsM;
  const rawM = { barometer: barometer - altitudeM, estimate: estimate - altitudeM, climb: climb - altitudeM };
  const gaps = (vote.gaps ??= { nowM: { ...rawM }, usualM: { ...rawM }, atS: nowS });
  const gps = (vote.gps ??= { datumM: altitudeM - estimate, heightM: estimate });
  const stepS = Math.min(nowS - gaps.atS, 1);
  gaps.atS = nowS;
  gps.heightM = follow(gps.heightM, altitudeM - gps.datumM, stepS, SMOOTHING_S);
  for (const voice of VOICES) {
    gaps.nowM[voice] = follow(gaps.nowM[voice], rawM[voice], stepS, SMOOTHING_S);
    gaps.usualM[voice] = follow(gaps.usualM[voice], gaps.nowM[voice], stepS, MEMORY_S);
  }
  countSpan(vote, gaps.nowM.barometer, nowS);

  const [offM = 0, estimateM = 0, climbM = 0] = VOICES.map((voice) =>
    Math.abs(gaps.nowM[voice] - gaps.usualM[voice]),
  );
  // A spoof can sway two of the voices, so GPS is believed only where that keeps the vehicle up.
  const readsHigh = gaps.nowM.barometer > gaps.usualM.barometer;
  // A step fades from this memory before it does from the channel's, so the vote stands until the gap is large again.
  if (offM > LEAST_GAP_M) vote.isOutvoted = readsHigh && climbM < CLIMB_SHARE * offM;
  else vote.isOutvoted &&= vote.provedS !== undefined;
  const isSound = vote.isOutvoted && estimateM < SOUND_M;
  vote.provedS = isSound && isDisputed ? (vote.provedS ?? nowS) : undefined;
}

/** `isDisputed`: the barometer and GPS miss each other. */
export function takeVote(
  vote: HeightVote,
  sample: Evidence,
  { nowS, airborne }: { nowS: number; airborne: boolean },
  isDisputed: boolean,
): void {
  const { heightsM } = vote;
  if (sample.type === 'barometer' && sample.pressureHpa > 100 && sample.pressureHpa < 1200) {
    heightsM.barometer +=
      SCALE_HEIGHT_M * ((vote.pressureHpa ?? sample.pressureHpa) / sample.pressureHpa - 1);
    vote.pressureHpa = sample.pressureHpa;
  } else if (sample.type === 'global') {
    const stepS = sample.bootS - vote.estimateS;
    if (isContinuous(stepS)) heightsM.climb -= sample.velocityNedMps[2] * stepS || 0;
    heightsM.estimate = sample.altitudeAboveHomeM;
    vote.estimateS = sample.bootS;
  } else if (sample.type === 'gps') {
    if (!airborne) Object.assign(vote, newHeightVote());
    else if (sample.hasFix && Number.isFinite(sample.altitudeAmslM + heightsM.estimate))
      takeFix(vote, sample.altitudeAmslM, nowS, isDisputed);
  }
}

/** The barometer is wrong, and the estimate has been shown not to follow it. Its misses then only advise. */
export const isSetAside = ({ provedS }: HeightVote, nowS: number): boolean =>
  nowS - (provedS ?? nowS) >= PROOF_S;

/** The barometer drifts and takes the estimate with it, so a vehicle that keeps its estimated height leaves its true one. */
export const leadsEstimateAway = ({ isOutvoted, provedS, span }: HeightVote): boolean =>
  isOutvoted && provedS === undefined && Math.abs(span.drifts) >= DRIFT_SPANS;
