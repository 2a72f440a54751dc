// A path of straight legs, measured along its length.
import { between, distance, type Vector3, ZERO } from './vector.js';

export interface Polyline {
  points: Vector3[];
  /** How far along it each point is. */
  marksM: number[];
}

export function polyline(points: Vector3[]): Polyline {
  let sumM = 0;
  return {
    points,
    marksM: points.map((point, index) => (sumM += distance(points[index - 1] ?? point, point))),
  };
}

export const lengthOf = ({ marksM }: Polyline): number => marksM.at(-1) ?? 0;

/** The index of the first point that lies beyond the mark, or of the last point. */
export function nextIndex({ marksM }: Polyline, markM: number): number {
  let [low, high] = [0, marksM.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((marksM[middle] ?? Infinity) > markM) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** A mark beyond an end gives that end. */
export function pointAlong(line: Polyline, markM: number): Vector3 {
  const index = nextIndex(line, markM);
  const [to = ZERO, from = to] = [line.points[index], line.points[index - 1]];
  const [toM = 0, fromM = toM] = [line.marksM[index], line.marksM[index - 1]];
  return markM >= toM || toM === fromM ? to : between(from, to, (markM - fromM) / (toM - fromM));
}

/** The points that lie beyond one mark and short of another. */
export function pointsBetween(line: Polyline, fromM: number, toM: number): Vector3[] {
  const [first, last] = [nextIndex(line, fromM), nextIndex(line, toM)];
  return line.points.slice(first, last + 1).filter((_, index) => {
    const markM = line.marksM[first + index] ?? NaN;
    return markM > fromM && markM < toM;
  });
}

/** The part between two marks, with both of its ends. */
export const pieceOf = (line: Polyline, fromM: number, toM: number): Vector3[] => [
  pointAlong(line, fromM),
  ...pointsBetween(line, fromM, toM),
  pointAlong(line, toM),
];
