// The vehicle as a contract sees it: measured from home.
import { type Coordinates, offsetNedM } from '../../geometry/place.js';
import { add, length, scale, type Vector3 } from '../../geometry/vector.js';
import { fresh } from '../vehicle/state.js';
import type { Flight } from '../step.js';

export interface NavigationState {
  home: Coordinates;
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

/** Undefined until home is known, and while the global position is stale or not a number. */
export function navigationState({ vehicle, nowS }: Flight): NavigationState | undefined {
  const global = fresh(vehicle.global, nowS);
  if (!global || !vehicle.home) return undefined;
  // ArduCopter reports 0, 0 while it has no position.
  if (global.latitudeDeg === 0 && global.longitudeDeg === 0) return undefined;

  const home = { latitudeDeg: vehicle.home.latitudeDeg, longitudeDeg: vehicle.home.longitudeDeg };
  const [northM, eastM] = offsetNedM(home, global);
  const { velocityNedMps } = fresh(vehicle.position, nowS) ?? global;
  const sinceM = scale(velocityNedMps, nowS - global.atS);
  const positionNedM = add([northM, eastM, -global.altitudeAboveHomeM], sinceM);
  const lateS = Math.max(0, nowS - global.atS - USUAL_AGE_S);
  return Number.isFinite(length(positionNedM)) ? { home, positionNedM, velocityNedMps, lateS } : undefined;
}

/** Undefined if the autopilot makes no estimate, or has stopped reporting it. */
export function batteryPercent({ vehicle: { battery }, nowS }: Flight): number | undefined {
  return battery && nowS - battery.atS <= MAX_BATTERY_AGE_S ? battery.percent : undefined;
}
