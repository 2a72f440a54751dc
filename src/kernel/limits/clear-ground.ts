// Where to land when the vehicle is over a zone, and can't go home.
import { roomM } from '../../geometry/detour.js';
import { isSpent } from '../../geometry/effort.js';
import { groundDistanceM } from '../../geometry/region.js';
import { cos, sin } from '../../geometry/trigonometry.js';
import { add, scale, type Vector3 } from '../../geometry/vector.js';
import { boundariesOf, type Boundary, isPlaced } from './boundaries.js';
import { atHeight, type Chart, homewardM, keepsTo, MARGINS_M, wayTo } from './way.js';

const BEARINGS = 16;
const [MAX_STEPS, LEAST_STEP_M] = [30, 0.5];

/** The first place on a bearing that keeps the margin from every zone. */
function firstClear(
  chart: Chart,
  zones: readonly Boundary[],
  from: Vector3,
  angleRad: number,
  marginM: number,
) {
  let place = from;
  for (let left = MAX_STEPS; left > 0 && !isSpent(chart.effort); left--) {
    const over = zones.filter((zone) => roomM(zone, place, marginM) < marginM);
    if (over.length === 0) return [place];
    const lackM = marginM - Math.min(...over.map((zone) => roomM(zone, place)));
    place = add(place, scale([cos(angleRad), sin(angleRad), 0], Math.max(LEAST_STEP_M, lackM)));
  }
  return [];
}

/** The way to the nearest place with no zone under it. Empty if the vehicle is at one, or can reach none. */
export function wayToClearGround(chart: Chart, from: Vector3): Vector3[] {
  const heightM = homewardM(chart.terms, from);
  const all = boundariesOf(chart.terms, chart.home).filter(isPlaced);
  const zones = all.filter(({ forbidden, floorM }) => forbidden === 'inside' && floorM < heightM);
  const fences = all.filter(({ forbidden }) => forbidden === 'outside');
  const [, leastM] = MARGINS_M;
  if (zones.every((zone) => roomM(zone, from, leastM) >= leastM)) return [];
  for (const marginM of MARGINS_M) {
    const isInside = (place: Vector3) =>
      fences.every((fence) => roomM(fence, place, marginM) >= Math.min(marginM, roomM(fence, from, marginM)));
    const places = Array.from({ length: BEARINGS }, (_, index) => (2 * Math.PI * index) / BEARINGS)
      .flatMap((angleRad) => firstClear(chart, zones, atHeight(from, heightM), angleRad, marginM))
      .filter(isInside)
      .sort((a, b) => groundDistanceM(from, a) - groundDistanceM(from, b));
    for (const place of places) {
      const way = wayTo(chart, from, place);
      if (keepsTo(chart, [from, ...way])) return way;
      if (isSpent(chart.effort)) return [];
    }
  }
  return [];
}
