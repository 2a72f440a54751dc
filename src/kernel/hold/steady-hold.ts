// The steady hold's lean: it cancels the wind, brakes, and creeps back to where the hold began.
import { capped, leaningInto } from '../../geometry/lean.js';
import { headingOf, levelAt, product, type Quaternion, rotate } from '../../geometry/quaternion.js';
import { add, GRAVITY_MPS2, horizontal, scale, subtract, type Vector3 } from '../../geometry/vector.js';
import { DRAG, type Filter, GUST, levelOf, OFFSET, VELOCITY } from '../reckoning/filter.js';

/** Just under g × tan(20°), which is BAUD-v2's bound. */
const MAX_PUSH_MPS2 = 3.56;
/** Well damped with 0.4 s between a command and the tilt that telemetry then shows. */
const VELOCITY_GAIN_PER_S = 1.5;
const OFFSET_GAIN_PER_S = 0.5;
const MAX_RETURN_MPS = 1.6;
const DOWN: Vector3 = [0, 0, 1];

/** `returnShare` falls to 0 just above the ground, which is best met with no sideways speed. */
export function steadyAttitude(filter: Filter, headingRad: number, returnShare: number): Quaternion {
  const wantedNedMps = capped(
    scale(levelOf(filter, OFFSET), -OFFSET_GAIN_PER_S),
    MAX_RETURN_MPS * returnShare,
  );
  const gainNedMps2 = scale(subtract(wantedNedMps, levelOf(filter, VELOCITY)), VELOCITY_GAIN_PER_S);
  const pushNedMps2 = subtract(gainNedMps2, add(levelOf(filter, DRAG), levelOf(filter, GUST)));

  // The autopilot flies the command by its own north and its own level, which the fault may have bent.
  const autopilots = product(filter.attitude, filter.mismatch);
  const turn = levelAt(headingOf(autopilots) - headingOf(filter.attitude));
  const bend = subtract(rotate(turn, rotate(filter.attitude, DOWN)), rotate(autopilots, DOWN));
  const commandedNedMps2 = add(rotate(turn, pushNedMps2), scale(horizontal(bend), GRAVITY_MPS2));
  return leaningInto(capped(commandedNedMps2, MAX_PUSH_MPS2), headingRad);
}
