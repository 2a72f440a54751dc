// Drag and wind from flight, by least squares with fading memory: drag = k × (velocity − wind).
// It serves the `drag_model` channel alone, whose limits were set on it. No hold steers by it.
// All vectors are horizontal, and drag is per unit of mass.
import { add, clamp, dot, scale, subtract, type Vector3, ZERO } from '../../geometry/vector.js';
import { follow, followVector } from './series.js';

const MEMORY_S = 60;
/** A hover tells nothing about k, so the fit starts from a typical multicopter's, with this much weight. */
const TYPICAL_DRAG_PER_S = 0.3;
const TYPICAL_WEIGHT_M2_S2 = 0.5;
const [MIN_DRAG_PER_S, MAX_DRAG_PER_S] = [0.05, 1];

interface Drag {
  velocityNedMps: Vector3;
  dragNedMps2: Vector3;
}

/** `atS` is the autopilot's clock. */
export type DragPoint = Drag & { atS: number };

export interface DragFit {
  learntS: number;
  mean: Drag;
  /** Second moments about the mean. */
  velocityVariance: number;
  dragVariance: number;
  covariance: number;
}

export function newDragFit(): DragFit {
  const mean = { velocityNedMps: ZERO, dragNedMps2: ZERO };
  return { learntS: 0, mean, velocityVariance: 0, dragVariance: 0, covariance: 0 };
}

export function learnDrag(fit: DragFit, point: Drag, stepS: number): void {
  const memoryS = Math.min(fit.learntS, MEMORY_S);
  const kept = 1 - follow(0, 1, stepS, memoryS);
  const velocity = subtract(point.velocityNedMps, fit.mean.velocityNedMps);
  const drag = subtract(point.dragNedMps2, fit.mean.dragNedMps2);
  fit.velocityVariance = follow(fit.velocityVariance, kept * dot(velocity, velocity), stepS, memoryS);
  fit.dragVariance = follow(fit.dragVariance, kept * dot(drag, drag), stepS, memoryS);
  fit.covariance = follow(fit.covariance, kept * dot(velocity, drag), stepS, memoryS);
  fit.mean = {
    velocityNedMps: followVector(fit.mean.velocityNedMps, point.velocityNedMps, stepS, memoryS),
    dragNedMps2: followVector(fit.mean.dragNedMps2, point.dragNedMps2, stepS, memoryS),
  };
  fit.learntS += stepS;
}

/** k. */
export function dragPerS({ covariance, velocityVariance }: DragFit): number {
  const slope =
    (covariance + TYPICAL_DRAG_PER_S * TYPICAL_WEIGHT_M2_S2) / (velocityVariance + TYPICAL_WEIGHT_M2_S2);
  return clamp(slope, MIN_DRAG_PER_S, MAX_DRAG_PER_S);
}

/** At a velocity of zero this is what the vehicle must lean against to stay still. */
export function predictDragNedMps2(fit: DragFit, velocityNedMps: Vector3): Vector3 {
  return add(fit.mean.dragNedMps2, scale(subtract(velocityNedMps, fit.mean.velocityNedMps), dragPerS(fit)));
}

/** The root mean square of what the fit leaves unexplained, which is mostly gusts. */
export function scatterMps2(fit: DragFit): number {
  const k = dragPerS(fit);
  return Math.sqrt(Math.max(0, fit.dragVariance - 2 * k * fit.covariance + k * k * fit.velocityVariance));
}
