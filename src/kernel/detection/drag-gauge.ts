// Measures drag from telemetry: it is what the tilt pushes and the vehicle doesn't gain.
import { pushOf } from '../../geometry/lean.js';
import {
  GRAVITY_MPS2,
  horizontal,
  length,
  scale,
  subtract,
  type Vector3,
  ZERO,
} from '../../geometry/vector.js';
import type { PositionSample } from '../../schema/samples.js';
import type { DragPoint } from './drag-fit.js';
import type { Evidence } from './receivers.js';
import { followVector } from './series.js';

const SMOOTHING_S = 1;
/** Slower samples miss too much of the tilt between them. */
const MAX_STEP_S = 0.45;

export interface DragGauge {
  /** The tangent of the tilt, toward where it pushes. */
  lean: { bootS: number; ned: Vector3 } | undefined;
  last: { position: PositionSample; leanNed: Vector3 } | undefined;
  smooth: DragPoint;
  smoothedS: number;
}

export function newDragGauge(): DragGauge {
  const smooth = { atS: 0, velocityNedMps: ZERO, dragNedMps2: ZERO };
  return { lean: undefined, last: undefined, smooth, smoothedS: 0 };
}

function takePosition(gauge: DragGauge, position: PositionSample): DragPoint | undefined {
  const { last, lean, smooth, smoothedS } = gauge;
  const { bootS, velocityNedMps } = position;
  const usable =
    lean && Math.abs(bootS - lean.bootS) <= MAX_STEP_S && Number.isFinite(length(velocityNedMps));
  gauge.last = usable ? { position, leanNed: lean.ned } : undefined;
  const stepS = bootS - (last?.position.bootS ?? NaN);
  const wasReset = position.quality?.resetCount !== last?.position.quality?.resetCount;
  if (!usable || !last || wasReset || !(stepS > 0 && stepS <= MAX_STEP_S)) {
    gauge.smoothedS = 0;
    return undefined;
  }

  const gainNedMps2 = scale(subtract(velocityNedMps, last.position.velocityNedMps), 1 / stepS);
  const dragNedMps2 = subtract(scale(last.leanNed, GRAVITY_MPS2 - gainNedMps2[2]), horizontal(gainNedMps2));
  const timeConstantS = Math.min(smoothedS, SMOOTHING_S);
  gauge.smoothedS += stepS;
  gauge.smooth = {
    atS: bootS,
    velocityNedMps: followVector(smooth.velocityNedMps, horizontal(velocityNedMps), stepS, timeConstantS),
    dragNedMps2: followVector(smooth.dragNedMps2, dragNedMps2, stepS, timeConstantS),
  };
  return smoothedS >= SMOOTHING_S ? gauge.smooth : undefined;
}

/** A smoothed point for each new position, once there is enough to smooth. */
export function measureDrag(gauge: DragGauge, sample: Evidence): DragPoint | undefined {
  if (sample.type === 'attitude') {
    const pushNedMps2 = pushOf(sample.attitude);
    gauge.lean = pushNedMps2 && { bootS: sample.bootS, ned: scale(pushNedMps2, 1 / GRAVITY_MPS2) };
  }
  const isNew = sample.type === 'position' && sample.bootS !== gauge.last?.position.bootS;
  return isNew ? takePosition(gauge, sample) : undefined;
}
