// MAVLink's frames of reference, as places from home.
import { type Coordinates, offsetNedM } from '../../geometry/place.js';
import type { Vector3 } from '../../geometry/vector.js';
import { common } from '../mavlink/dialect.js';
import type { NavigationState } from '../limits/navigation.js';
import type { Datum } from './memory.js';
import type { Flight } from '../step.js';
import { FREE } from './intent.js';

export const FRAME: Readonly<Record<keyof typeof common.MavFrame, number>> = common.MavFrame;

const DATUMS = new Map<number, Datum>([
  [FRAME.GLOBAL, 'sea_level'],
  [FRAME.GLOBAL_INT, 'sea_level'],
  [FRAME.GLOBAL_RELATIVE_ALT, 'home'],
  [FRAME.GLOBAL_RELATIVE_ALT_INT, 'home'],
]);

/** Undefined for a height above terrain, which the guard has no map of, and for a frame that isn't global. */
export const datumOf = (frame: number): Datum | undefined => DATUMS.get(frame);

/** To the centimetre, so that a float's rounding does not put a target on a limit over it. */
export function downFromHomeM({ vehicle }: Flight, altitudeM: number, datum: Datum): number {
  const homeM = datum === 'home' ? 0 : (vehicle.home?.altitudeAmslM ?? NaN);
  return Math.round((homeM - altitudeM) * 100) / 100;
}

export function globalFromHome({ home }: NavigationState, place: Coordinates, downM: number): Vector3 {
  const isOnEarth = Math.abs(place.latitudeDeg) <= 90 && Math.abs(place.longitudeDeg) <= 180;
  const [northM, eastM] = isOnEarth ? offsetNedM(home, place) : FREE;
  return [northM, eastM, downM];
}

/** The estimator's origin, which need not be home. NaN while the local position is stale. */
export const localOriginNedM = ({ home }: NavigationState): Vector3 => home.originNedM ?? FREE;
