// SET_ATTITUDE_TARGET, as the acceleration or the climb rate that it will cause.
import { pushOf } from '../../geometry/lean.js';
import { type Quaternion, rotate } from '../../geometry/quaternion.js';
import { clamp, GRAVITY_MPS2 } from '../../geometry/vector.js';
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { hoverThrustOr } from '../vehicle/hover-thrust.js';
import type { Flight } from '../step.js';
import { FREE, type Intent, NOT_A_NUMBER, unchecked, unflyable } from './intent.js';

const IGNORE = { rollRate: 1, pitchRate: 2, rates: 0b111, thrust: 1 << 6, attitude: 1 << 7 };
const THRUST_AS_VECTOR = 1 << 5;
/** ArduCopter's Quaternion::is_unit_length, on the squared length. */
const UNIT_TOLERANCE = 1e-3;

export function readAttitudeTarget({ vehicle, autopilot }: Flight, frame: Frame): Intent {
  const { typeMask, q, thrust, bodyRollRate, bodyPitchRate, bodyYawRate } = decode(
    common.SetAttitudeTarget,
    frame,
  );
  const { takesAnyAttitudeMask } = autopilot.quirks;
  const ignoredRates = typeMask & IGNORE.rates;
  // PX4 takes a missing thrust for none, and falls.
  if (
    typeMask & IGNORE.thrust ||
    (!takesAnyAttitudeMask && ignoredRates !== 0 && ignoredRates !== IGNORE.rates)
  ) {
    return unflyable('the autopilot does not fly this type_mask', 'command attitude and thrust: mask 7');
  }
  const tumbles =
    (!(typeMask & IGNORE.rollRate) && bodyRollRate !== 0) ||
    (!(typeMask & IGNORE.pitchRate) && bodyPitchRate !== 0);
  if (typeMask & IGNORE.attitude || tumbles) return unchecked('a body rate');
  if (takesAnyAttitudeMask && typeMask & THRUST_AS_VECTOR) return unchecked('a thrust vector');

  const [w = NaN, x = NaN, y = NaN, z = NaN] = q;
  if (!Number.isFinite(thrust + (ignoredRates === 0 ? bodyYawRate : 0))) return NOT_A_NUMBER;
  if (!(Math.abs(w * w + x * x + y * y + z * z - 1) < UNIT_TOLERANCE)) {
    return unflyable('the attitude is not a unit quaternion', 'normalise it');
  }
  const attitude: Quaternion = [w, x, y, z];
  const push = pushOf(attitude);
  const model = autopilot.thrustModel(vehicle.parameters);
  if (!push || !model) return unchecked('an attitude that cannot keep its height');

  const share = clamp(thrust, 0, 1);
  let [velocityNedMps, accelerationNedMps2] = [FREE, push];
  if (model.kind === 'climb_rate') {
    const { climbMps, sinkMps } = autopilot.ownSpeeds(vehicle.parameters);
    velocityNedMps = [NaN, NaN, (1 - 2 * share) * (share > 0.5 ? climbMps : sinkMps)];
  } else {
    const upright = autopilot.thrustIncludesTilt ? rotate(attitude, [0, 0, 1])[2] : 1;
    const lift = (share * upright) / hoverThrustOr(vehicle.hoverThrust, model.hoverThrust);
    const harder = Math.max(lift, 1);
    accelerationNedMps2 = [push[0] * harder, push[1] * harder, GRAVITY_MPS2 * (1 - lift)];
  }
  const demand = { targetNedM: FREE, velocityNedMps, accelerationNedMps2 };
  return { type: 'fly', action: 'setpoints', demand, attitude };
}
