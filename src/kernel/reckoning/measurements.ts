// What corrects the filter. Drag needs no sensor but the accelerometer: a multicopter's sideways force is mostly that
// of the air on its rotors. So it measures airspeed, which follows gusts and keeps the tilt from drifting.
// The compass is left out: as a measure of tilt it helps in simulation, and does harm on real flights.
import { headingOf, inverse, product, type Quaternion, rotate, turned } from '../../geometry/quaternion.js';
import { wrapAngle } from '../../geometry/trigonometry.js';
import { cross, dot, horizontalLength, scale, type Vector3 } from '../../geometry/vector.js';
import {
  DRAG,
  DRAG_PER_S,
  type Filter,
  FIX_LAG,
  FORCE_BIAS,
  GUST,
  HEIGHT,
  levelOf,
  TILT,
  valueOf,
  VELOCITY,
} from './filter.js';
import { addVariance, dependsOn, fuse } from './kalman.js';
import { AXES, LEVEL_AXES, type Midway } from './motion.js';
import type { Pair, Stride } from './stride.js';

const [DRAG_MPS2, BAROMETER_M, FIX_MPS, STANDING_MPS] = [0.35, 1, 0.1, 0.3];
/** For each stride. It only keeps the heading from wandering in a hover or a straight line, as compasses are often off. */
const HEADING_RAD = 0.8;
/** A height this many sigmas off may be from a step in the accelerometer's bias, which is then learnt anew. */
const [BIAS_STEP_SIGMAS, BIAS_STEP_MPS2] = [2, 0.3];
/** A camera's noise, its error of scale, and flow's noise as an angle. */
const [CAMERA_MPS, CAMERA_SHARE, FLOW_RADPS] = [0.25, 0.15, 0.03];
/** Further off than this a camera sees water or traffic, or has lost its way. */
const CAMERA_GATE_SIGMAS = 3;
const CAMERA_LAG_S = 0.15;
/** For each fix: how much of the old is kept, and the most that one miss counts. */
const [SURPRISE_KEPT, MAX_SURPRISE] = [0.97, 25];
/** For each of the vision system's velocities. Its north counts as known once it has seen about this much motion. */
const [VISION_KEPT, VISION_DOUBT_M2PS2] = [0.995, 2];
const MISMATCH_S = 0.4;

const square = (value: number) => value * value;

/** A vector of the filter's, along an axis of the body that a wrong attitude has turned. */
function dependsOnTilt(axisNed: Vector3, vectorNed: Vector3): void {
  const slopes = cross(axisNed, vectorNed);
  for (const axis of AXES) dependsOn(TILT + axis, slopes[axis]);
}

export function measureDrag(
  filter: Filter,
  { bodyNed, forceFrdMps2, gainNedMps }: Midway,
  spanS: number,
): void {
  for (const own of LEVEL_AXES) {
    const along = bodyNed[own];
    const midway = (axis: 0 | 1) =>
      valueOf(filter, DRAG + axis) + valueOf(filter, GUST + axis) + (DRAG_PER_S * gainNedMps[axis]) / 2;
    const dragNedMps2: Vector3 = [midway(0), midway(1), -DRAG_PER_S * valueOf(filter, VELOCITY + 2)];
    for (const axis of LEVEL_AXES) {
      dependsOn(DRAG + axis, along[axis]);
      dependsOn(GUST + axis, along[axis]);
    }
    dependsOn(VELOCITY + 2, -DRAG_PER_S * along[2]);
    dependsOn(FORCE_BIAS + own, 1);
    dependsOnTilt(along, dragNedMps2);
    const missMps2 = forceFrdMps2[own] - valueOf(filter, FORCE_BIAS + own) - dot(along, dragNedMps2);
    fuse(filter, missMps2, square(DRAG_MPS2) + filter.pushNoise / spanS);
  }
}

export function measureHeight(filter: Filter, barometerM: number): void {
  dependsOn(HEIGHT, 1);
  const surprise = fuse(filter, barometerM - valueOf(filter, HEIGHT), square(BAROMETER_M));
  if (!(surprise > square(BIAS_STEP_SIGMAS))) return;
  addVariance(filter, FORCE_BIAS + 2, square(BIAS_STEP_MPS2));
  filter.climbAgreedS = 0;
}

export function measureFix(
  filter: Filter,
  { velocityMps, afterS }: NonNullable<Stride['fix']>,
  spanS: number,
): void {
  for (const axis of LEVEL_AXES) {
    const gainMps2 = filter.gainMps2[axis];
    const thenMps = valueOf(filter, VELOCITY + axis) - gainMps2 * (valueOf(filter, FIX_LAG) + spanS - afterS);
    dependsOn(VELOCITY + axis, 1);
    dependsOn(FIX_LAG, -gainMps2);
    const surprise = Math.min(fuse(filter, velocityMps[axis] - thenMps, square(FIX_MPS)), MAX_SURPRISE);
    filter.surprise = SURPRISE_KEPT * filter.surprise + (1 - SURPRISE_KEPT) * surprise;
  }
}

export function measureStanding(filter: Filter): void {
  for (const axis of LEVEL_AXES) {
    dependsOn(VELOCITY + axis, 1);
    fuse(filter, -valueOf(filter, VELOCITY + axis), square(STANDING_MPS));
  }
}

function seenNedMps(filter: Filter): Vector3 {
  const then = (axis: 0 | 1) => valueOf(filter, VELOCITY + axis) - filter.gainMps2[axis] * CAMERA_LAG_S;
  return [then(0), then(1), valueOf(filter, VELOCITY + 2)];
}

export function measureFlow(
  filter: Filter,
  { velocityMps, rangeM }: NonNullable<Stride['flow']>,
  { bodyNed }: Midway,
): void {
  const sigmaMps = CAMERA_MPS + FLOW_RADPS * rangeM + CAMERA_SHARE * horizontalLength([...velocityMps, 0]);
  for (const own of LEVEL_AXES) {
    const [along, nedMps] = [bodyNed[own], seenNedMps(filter)];
    for (const axis of AXES) dependsOn(VELOCITY + axis, along[axis]);
    dependsOnTilt(along, nedMps);
    fuse(filter, velocityMps[own] - dot(along, nedMps), square(sigmaMps), CAMERA_GATE_SIGMAS);
  }
}

/** A vision system has a north of its own, which shows as the vehicle moves. */
export function learnVision(filter: Filter, [x, y]: Pair): void {
  const [north, east] = seenNedMps(filter);
  const [real, imaginary, power] = scale(filter.vision, VISION_KEPT);
  filter.vision = [real + north * x + east * y, imaginary + east * x - north * y, power + x * x + y * y];
}

/** While its north is unknown it says only how fast the vehicle goes, which is still enough to stand still by. */
export function measureVision(filter: Filter, [x, y]: Pair): void {
  const [real, imaginary] = scale(filter.vision, 1 / (filter.vision[2] + VISION_DOUBT_M2PS2));
  const unknown = Math.abs(1 - Math.sqrt(real * real + imaginary * imaginary));
  const sigmaMps = CAMERA_MPS + (CAMERA_SHARE + 2 * unknown) * Math.sqrt(x * x + y * y);
  const velocityMps = [real * x - imaginary * y, imaginary * x + real * y] as const;
  for (const axis of LEVEL_AXES) {
    dependsOn(VELOCITY + axis, 1);
    fuse(filter, velocityMps[axis] - seenNedMps(filter)[axis], square(sigmaMps), CAMERA_GATE_SIGMAS);
  }
}

/** `own` is the filter's attitude of the same moment. */
export function measureHeading(filter: Filter, autopilots: Quaternion, own: Quaternion): void {
  dependsOn(TILT + 2, 1);
  const missRad = wrapAngle(headingOf(autopilots) - headingOf(own)) - valueOf(filter, TILT + 2);
  fuse(filter, missRad, square(HEADING_RAD));
}

/** It corrects nothing. A hold needs it, since the autopilot flies an attitude by its own estimate. */
export function noteMismatch(filter: Filter, autopilots: Quaternion, own: Quaternion, spanS: number): void {
  const [w, x, y, z] = product(inverse(product(own, filter.mismatch)), autopilots);
  const share = ((w < 0 ? -2 : 2) * spanS) / (MISMATCH_S + spanS);
  filter.mismatch = turned(filter.mismatch, [x * share, y * share, z * share]);
}

/** Call after the last measurement of a stride. */
export function applyTilt(filter: Filter): void {
  const [north, east] = levelOf(filter, TILT);
  const turnNedRad: Vector3 = [north, east, valueOf(filter, TILT + 2)];
  filter.attitude = turned(filter.attitude, rotate(inverse(filter.attitude), turnNedRad));
  filter.mean.fill(0, TILT, TILT + 3);
}
