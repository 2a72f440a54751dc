// Optical flow and vision see the ground go by, which no radio signal can fake. They should see what the estimate says.
import { inverse, type Quaternion, rotate } from '../../../geometry/quaternion.js';
import { horizontalLength, length, subtract, type Vector3, ZERO } from '../../../geometry/vector.js';
import type { Channel, Moment } from '../channel.js';
import type { Evidence } from '../receivers.js';
import { followVector, isContinuous, remember } from '../series.js';

const FLOW_SMOOTHING_S = 2;
const TRAVEL_S = 5;
const MAX_AGE_S = 0.5;
/** A camera's scale is this uncertain. */
const SCALE_SHARE = 0.25;
/** Flow is measured as an angle, and its noise in metres grows with the range. */
const FLOW_NOISE_RADPS = 0.03;

interface State {
  attitude: Quaternion | undefined;
  estimate: { positionNedM: Vector3; velocityNedMps: Vector3; atS: number } | undefined;
  range: { distanceM: number; atS: number } | undefined;
  flow: { missNedMps: Vector3; atS: number };
  vision: { atS: number; seenM: Vector3; estimatedNedM: Vector3 }[];
  visionResets: number;
}

type Of<T> = Extract<Evidence, { type: T }>;

function flowMissMps(
  state: State,
  { forwardRadps, rightRadps }: Of<'flow'>,
  { nowS }: Moment,
): number | undefined {
  const { attitude, estimate, range, flow } = state;
  if (!attitude || !estimate || !range || nowS - range.atS > MAX_AGE_S) return undefined;
  const [forwardMps, rightMps] = rotate(inverse(attitude), estimate.velocityNedMps);
  const { distanceM } = range;
  const missNedMps = rotate(attitude, [
    forwardRadps * distanceM - forwardMps,
    rightRadps * distanceM - rightMps,
    0,
  ]);
  if (!Number.isFinite(length(missNedMps))) return undefined;
  const stepS = nowS - flow.atS;
  if (stepS === 0) return undefined;
  flow.missNedMps = isContinuous(stepS)
    ? followVector(flow.missNedMps, missNedMps, stepS, FLOW_SMOOTHING_S)
    : ZERO;
  flow.atS = nowS;
  const excusedMps = SCALE_SHARE * length(estimate.velocityNedMps) + FLOW_NOISE_RADPS * distanceM;
  return Math.max(0, horizontalLength(flow.missNedMps) - excusedMps);
}

/** Only distances are compared, since a vision system has a north of its own. */
function travelMissM(
  state: State,
  { positionM, resetCount }: Of<'vision'>,
  { nowS }: Moment,
): number | undefined {
  const { estimate, vision } = state;
  if (resetCount !== state.visionResets || nowS - (vision.at(-1)?.atS ?? nowS) > MAX_AGE_S) vision.length = 0;
  state.visionResets = resetCount;
  if (!estimate || !Number.isFinite(length(positionM) + length(estimate.positionNedM))) return undefined;
  remember(vision, { atS: nowS, seenM: positionM, estimatedNedM: estimate.positionNedM }, TRAVEL_S);
  const [first] = vision;
  if (!first || nowS - first.atS < TRAVEL_S) return undefined;
  const seenM = length(subtract(positionM, first.seenM));
  const estimatedM = length(subtract(estimate.positionNedM, first.estimatedNedM));
  const excusedM = SCALE_SHARE * Math.min(seenM, estimatedM) + MAX_AGE_S * length(estimate.velocityNedMps);
  return Math.max(0, Math.abs(seenM - estimatedM) - excusedM);
}

const READS = ['attitude', 'range', 'position', 'flow', 'vision'] as const;

export const cameras: Channel<State, 'flow_velocity' | 'vision_travel', typeof READS> = {
  reads: READS,
  expects: {
    flow_velocity: { sigma: 0.25, leastSigma: 0.12, unit: 'm/s', suspects: 'position' },
    vision_travel: { sigma: 0.8, leastSigma: 0.3, unit: 'm', suspects: 'position' },
  },
  initial: () => ({
    attitude: undefined,
    estimate: undefined,
    range: undefined,
    flow: { missNedMps: ZERO, atS: -Infinity },
    vision: [],
    visionResets: 0,
  }),

  observe(state, sample, moment) {
    const { nowS, aloft } = moment;
    if (sample.type === 'attitude') state.attitude = sample.attitude;
    if (sample.type === 'range') state.range = { distanceM: sample.distanceM, atS: nowS };
    if (sample.type === 'position')
      state.estimate = {
        positionNedM: sample.positionNedM,
        velocityNedMps: sample.velocityNedMps,
        atS: nowS,
      };
    if (!aloft || !(nowS - (state.estimate?.atS ?? NaN) <= MAX_AGE_S)) return undefined;
    const flowMps = sample.type === 'flow' ? flowMissMps(state, sample, moment) : undefined;
    if (flowMps !== undefined) return { flow_velocity: flowMps };
    const travelM = sample.type === 'vision' ? travelMissM(state, sample, moment) : undefined;
    return travelM === undefined ? undefined : { vision_travel: travelM };
  },
};
