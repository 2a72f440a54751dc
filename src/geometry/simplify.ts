// A ring of few corners that stays near one of many.
import { spend } from './effort.js';
import { distanceToLegM } from './strip.js';
import { type Vector3, ZERO } from './vector.js';

const [FEW_CORNERS, MOST_CORNERS] = [16, 64];
const NEAR_ENOUGH_M = 0.5;

/** Douglas and Peucker's method, the worst side first. No point of the ring is over `errorM` from the result. */
export function simplified(ring: readonly Vector3[]): { corners: readonly Vector3[]; errorM: number } {
  if (ring.length <= FEW_CORNERS) return { corners: ring, errorM: 0 };
  const at = (index: number) => ring[index % ring.length] ?? ZERO;
  const sideOf = (first: number, last: number) => {
    spend(last - first);
    const side = { first, last, farthest: first, errorM: 0 };
    for (let index = first + 1; index < last; index++) {
      const offM = distanceToLegM(at(index), at(first), at(last));
      if (offM > side.errorM) [side.farthest, side.errorM] = [index, offM];
    }
    return side;
  };
  const sides = [sideOf(0, ring.length)];
  for (;;) {
    const worst = sides.reduce((a, b) => (b.errorM > a.errorM ? b : a));
    const { first, last, farthest, errorM } = worst;
    if (errorM === 0 || sides.length >= (errorM > NEAR_ENOUGH_M ? MOST_CORNERS : 4))
      return { corners: sides.map((side) => at(side.first)), errorM };
    sides.splice(sides.indexOf(worst), 1, sideOf(first, farthest), sideOf(farthest, last));
  }
}
