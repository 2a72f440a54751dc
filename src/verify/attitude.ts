// What makes an attitude command a hold. The same bounds judge the record and the bytes on the wire.
import type { BaudVersion } from './report.js';
import { rounded } from './wording.js';

/** The most tilt for each reason. The 0.01° over is for rounding to 32 bits. */
const MAX_TILT_DEG: Record<BaudVersion, ReadonlyMap<string, number>> = {
  'BAUD-v1': new Map([['attitude_hold_hold', 0.01]]),
  'BAUD-v2': new Map([
    ['attitude_hold_hold', 0.01],
    ['attitude_hold_steady', 20.01],
  ]),
};

/** From 0.4 of the lightest hover that the guard accepts, to just under full. The excess is for rounding. */
const [MIN_THRUST, MAX_THRUST] = [0.02 - 1e-6, 0.95 + 1e-6];
const MAX_NORM_ERROR = 0.001;
const DEGREES_PER_RADIAN = 180 / Math.PI;

export interface AttitudeCommand {
  /** Hamilton, [w, x, y, z]. */
  q: readonly number[];
  thrust: number;
}

export const isHoldReason = (reason: string, version: BaudVersion): boolean =>
  MAX_TILT_DEG[version].has(reason);

/** The angle between the body's z axis and the vertical. */
function tiltDeg([w = NaN, x = NaN, y = NaN, z = NaN]: readonly number[]): number {
  return 2 * Math.atan2(Math.hypot(x, y), Math.hypot(w, z)) * DEGREES_PER_RADIAN;
}

export function headingDeg([w = NaN, x = NaN, y = NaN, z = NaN]: readonly number[]): number {
  return Math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)) * DEGREES_PER_RADIAN;
}

export function describeAttitude({ q, thrust }: AttitudeCommand) {
  return { tilt_deg: rounded(tiltDeg(q)), thrust: rounded(thrust) };
}

/** Why the command is not the hold that `reason` names, or undefined if it is. */
export function holdFault(
  command: AttitudeCommand,
  reason: string,
  version: BaudVersion,
): string | undefined {
  const { q, thrust } = command;
  const isRotation = q.length === 4 && Math.abs(Math.hypot(...q) - 1) <= MAX_NORM_ERROR;
  if (!isRotation) return 'has an attitude that is no rotation';
  const isWithinTilt = tiltDeg(q) <= (MAX_TILT_DEG[version].get(reason) ?? NaN);
  if (isWithinTilt && thrust >= MIN_THRUST && thrust <= MAX_THRUST) return undefined;
  return `has a tilt of ${rounded(tiltDeg(q))}° and a thrust of ${rounded(thrust)}`;
}
