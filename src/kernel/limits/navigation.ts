// The vehicle as a contract sees it: measured from home.
import { offsetNedM } from '../../geometry/place.js';
import { add, length, scale, subtract, type Vector3, ZERO } from '../../geometry/vector.js';
import { fresh, isPlace } from '../vehicle/state.js';
import type { Flight } from '../step.js';
import { type Home, isOnGlobe } from './boundaries.js';

export interface NavigationState {
  home: Home;
  /** From home, so down is minus the altitude above home. */
  positionNedM: Vector3;
  velocityNedMps: Vector3;
  /** How much later than usual this is known, and so how much later a stop would act. */
  lateS: number;
}

/** It comes once a second, and a quarter as often during an ArduCopter's parameter download. */
const MAX_BATTERY_AGE_S = 10;
/** What stopping.ts allows for: the global position comes five times a second. */
const USUAL_AGE_S = 0.25;

/** A vehicle that has a global position has sent it by now. */
export const GLOBE_WAIT_S = 3;

function localNedM({ vehicle, nowS }: Flight): Vector3 | undefined {
  const local = fresh(vehicle.position, nowS);
  return local && add(local.positionNedM, scale(local.velocityNedMps, nowS - local.atS));
}

function onGlobe(flight: Flight): NavigationState | undefined {
  const { vehicle, nowS } = flight;
  const global = fresh(vehicle.global, nowS);
  if (!global || !vehicle.home || !isPlace(global)) return undefined;

  const { latitudeDeg, longitudeDeg } = vehicle.home;
  const [northM, eastM] = offsetNedM(vehicle.home, global);
  const { velocityNedMps } = fresh(vehicle.position, nowS) ?? global;
  const sinceM = scale(velocityNedMps, nowS - global.atS);
  const positionNedM = add([northM, eastM, -global.altitudeAboveHomeM], sinceM);
  const local = localNedM(flight);
  const home = { latitudeDeg, longitudeDeg, originNedM: local && subtract(positionNedM, local) };
  return { home, positionNedM, velocityNedMps, lateS: Math.max(0, nowS - global.atS - USUAL_AGE_S) };
}

/** With only vision or flow, home is the estimator's origin, at the height of the ground that it took off from. */
function indoors(flight: Flight): NavigationState | undefined {
  const { state, vehicle, nowS } = flight;
  const local = localNedM(flight);
  const mayBeOutdoors = nowS - state.foundS < GLOBE_WAIT_S || (vehicle.hasFix && vehicle.home);
  if (!local || !vehicle.position || mayBeOutdoors || !vehicle.estimator?.valid) return undefined;
  const originNedM: Vector3 = [0, 0, -vehicle.groundDownM];
  return {
    home: { latitudeDeg: NaN, longitudeDeg: NaN, originNedM },
    positionNedM: add(local, originNedM),
    velocityNedMps: vehicle.position.velocityNedMps,
    lateS: Math.max(0, nowS - vehicle.position.atS - USUAL_AGE_S),
  };
}

/**
 * Undefined until home is known, and while the position is stale or not a number. A vehicle that has had a
 * global position is never taken to be indoors, since that would move every limit.
 */
export function navigationState(flight: Flight): NavigationState | undefined {
  const here = flight.vehicle.wasOnGlobe ? onGlobe(flight) : indoors(flight);
  return here && Number.isFinite(length(here.positionNedM)) ? here : undefined;
}

/** Indoors, PX4 refuses Hold. */
export const lacksBrake = (flight: Flight): boolean =>
  flight.autopilot.quirks.brakeNeedsGlobe && !flight.vehicle.wasOnGlobe && indoors(flight) !== undefined;

/** Where the present home is from an earlier one. NaN if only one of them is on the globe. */
export function homeShiftNedM(earlier: Home, now: Home): Vector3 {
  return isOnGlobe(earlier) || isOnGlobe(now) ? offsetNedM(earlier, now) : ZERO;
}

/** Undefined if the autopilot makes no estimate, or has stopped reporting it. */
export function batteryPercent({ vehicle: { battery }, nowS }: Flight): number | undefined {
  return battery && nowS - battery.atS <= MAX_BATTERY_AGE_S ? battery.percent : undefined;
}
