// A circle, clockwise from its nearest point, facing the centre.
import { lengthOf, polyline } from '../../geometry/polyline.js';
import { atan2, cos, sin } from '../../geometry/trigonometry.js';
import { add, clamp, subtract, type Vector3 } from '../../geometry/vector.js';
import type { ActionOf } from '../../schema/action.js';
import { type Chart, wayTo } from '../limits/way.js';
import {
  MAX_PLANNED,
  noPlan,
  placeOf,
  type Plan,
  planThrough,
  spacedAlong,
  tooManyPhotos,
} from './places.js';

/** How far a side of the polygon that is flown lies inside the circle. */
const SAG_M = 0.05;
const [LEAST_SIDES, MOST_SIDES] = [16, 360];

export function planOrbit(action: ActionOf<'orbit'>, from: Vector3, chart: Chart): Plan {
  const { radius_m: radiusM, turns = 1, photo_every_m: everyM } = action;
  const centre = placeOf(action, chart.home);
  const sides = Math.ceil(turns * clamp(Math.PI * Math.sqrt(radiusM / (2 * SAG_M)), LEAST_SIDES, MOST_SIDES));
  if (sides > MAX_PLANNED)
    return noPlan('turns', `its path would have over ${MAX_PLANNED} points`, 'ask for fewer turns');
  const [northM, eastM] = subtract(from, centre);
  const startRad = atan2(eastM, northM);
  const at = (side: number) => {
    const angleRad = startRad + (2 * Math.PI * turns * side) / sides;
    return add(centre, [radiusM * cos(angleRad), radiusM * sin(angleRad), 0]);
  };
  const rest = Array.from({ length: sides }, (_, side) => at(side + 1));
  const leftM = lengthOf(polyline([at(0), ...rest]));
  if (everyM !== undefined && leftM / everyM > MAX_PLANNED) return tooManyPhotos();
  return {
    ...planThrough([...wayTo(chart, from, at(0)), ...rest]),
    shotsLeftM: everyM === undefined ? [] : spacedAlong(leftM, everyM).reverse(),
    facing: { towardNedM: centre, leftM },
  };
}
