export type Vector3 = readonly [number, number, number];

export const ZERO: Vector3 = [0, 0, 0];
export const GRAVITY_MPS2 = 9.80665;

export const add = (a: Vector3, b: Vector3): Vector3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vector3, b: Vector3): Vector3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (v: Vector3, factor: number): Vector3 => [v[0] * factor, v[1] * factor, v[2] * factor];
export const dot = (a: Vector3, b: Vector3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (v: Vector3): number => Math.sqrt(dot(v, v));
export const horizontalLength = (v: Vector3): number => Math.sqrt(v[0] * v[0] + v[1] * v[1]);

export function cross(a: Vector3, b: Vector3): Vector3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** NaN stays NaN. */
export const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);

export const horizontal = (v: Vector3): Vector3 => [v[0], v[1], 0];

/** From a point to the nearest point of the line through `corners`. Infinity if there is no corner. */
export function distanceToPath(point: Vector3, corners: readonly Vector3[]): number {
  const distances = corners.map((end, index) => {
    const start = corners[index - 1] ?? end;
    const [along, toPoint] = [subtract(end, start), subtract(point, start)];
    const share = clamp(dot(toPoint, along) / (dot(along, along) || 1), 0, 1);
    return length(subtract(toPoint, scale(along, share)));
  });
  return Math.min(...distances);
}

export const distance = (a: Vector3, b: Vector3): number => length(subtract(a, b));

/** At a share of the way from one point to another. */
export const between = (from: Vector3, to: Vector3, share: number): Vector3 =>
  add(from, scale(subtract(to, from), share));

/** Zero stays zero. */
export const unit = (v: Vector3): Vector3 => scale(v, 1 / (length(v) || 1));
