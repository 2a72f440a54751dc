// Math.sin and its kin differ in the last bit between arm64 and x64. These use only + - * / and
// sqrt, which IEEE 754 fixes, so a flight recorded on a Pi computes the same on a laptop.

const TURN_RAD = 2 * Math.PI;

export const radians = (angleDeg: number): number => (angleDeg * Math.PI) / 180;
export const degrees = (angleRad: number): number => (angleRad * 180) / Math.PI;

/** The same direction, as an angle from -π to π. */
export function wrapAngle(angleRad: number): number {
  return angleRad - TURN_RAD * Math.round(angleRad / TURN_RAD);
}

export function sin(angleRad: number): number {
  const wrapped = wrapAngle(angleRad);
  const x = Math.abs(wrapped) > Math.PI / 2 ? Math.sign(wrapped) * Math.PI - wrapped : wrapped;
  let series = 1;
  for (let n = 22; n >= 2; n -= 2) series = 1 - (series * x * x) / (n * (n + 1));
  return x * series;
}

export function cos(angleRad: number): number {
  return sin(Math.PI / 2 - wrapAngle(angleRad));
}

/** For ratios from -1 to 1. Halving the angle twice makes the series converge quickly. */
function atan(ratio: number): number {
  const half = ratio / (1 + Math.sqrt(1 + ratio * ratio));
  const x = half / (1 + Math.sqrt(1 + half * half));
  let series = 0;
  for (let n = 23; n >= 1; n -= 2) series = 1 / n - series * x * x;
  return 4 * x * series;
}

export function atan2(y: number, x: number): number {
  if (x === 0 && y === 0) return 0;
  if (Math.abs(y) > Math.abs(x)) return (Math.sign(y) * Math.PI) / 2 - atan(x / y);
  return atan(y / x) + (x > 0 ? 0 : y < 0 ? -Math.PI : Math.PI);
}
