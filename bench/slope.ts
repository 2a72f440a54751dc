import { sum } from './relay/processes.js';

/** Of the line of least squares. */
export function slopeOf(points: [x: number, y: number][]): number {
  const meanX = sum(points.map(([x]) => x)) / points.length;
  return sum(points.map(([x, y]) => (x - meanX) * y)) / sum(points.map(([x]) => (x - meanX) ** 2));
}
