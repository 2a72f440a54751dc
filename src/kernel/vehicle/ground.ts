// How far the ground is: by a rangefinder, or else by the autopilot's terrain map, or else as far as home's height.
import { tiltOf, type Quaternion } from '../../geometry/quaternion.js';
import { cos } from '../../geometry/trigonometry.js';

/** The last reading stands in for the next, carried along by the estimate's height, for this long. */
const [RANGE_LASTS_S, TERRAIN_LASTS_S] = [3, 5];
export const NEAR_GROUND_M = 2;
/** A rangefinder that still sees the ground near after such a climb is looking at a leg, or at its load. */
const BLOCKED_CLIMB_M = 5;

/** The ground's height above home, and when that was learnt. */
type Level = { levelM: number; atS: number } | undefined;

export interface Ground {
  byRange: Level;
  byMap: Level;
  /** The vehicle's height above home when the rangefinder began to see the ground near. */
  nearSinceM: number | undefined;
  /** What the map said of the vehicle's height while it stood on the ground. */
  mapErrorM: number;
}

export const newGround = (): Ground => ({
  byRange: undefined,
  byMap: undefined,
  nearSinceM: undefined,
  mapErrorM: 0,
});

interface Where {
  heightM: number;
  isOnGround: boolean;
  nowS: number;
}

export const verticalRangeM = (distanceM: number, attitude: Quaternion | undefined): number =>
  distanceM * (attitude ? cos(tiltOf(attitude)) : 1);

export function takeRange(ground: Ground, rangeM: number, { heightM, isOnGround, nowS }: Where): void {
  if (!(rangeM >= 0)) return;
  if (isOnGround || rangeM >= NEAR_GROUND_M) ground.nearSinceM = undefined;
  if (rangeM < NEAR_GROUND_M) ground.nearSinceM ??= heightM;
  const isBlocked = Math.abs(heightM - (ground.nearSinceM ?? heightM)) > BLOCKED_CLIMB_M;
  ground.byRange = isBlocked ? undefined : { levelM: heightM - rangeM, atS: nowS };
}

export function takeTerrain(ground: Ground, aboveMapM: number, { heightM, isOnGround, nowS }: Where): void {
  if (isOnGround) ground.mapErrorM = aboveMapM;
  ground.byMap = { levelM: heightM - (aboveMapM - ground.mapErrorM), atS: nowS };
}

/** The ground's height above home, and whether a rangefinder sees it. */
export function groundLevelM(
  { byRange, byMap }: Ground,
  nowS: number,
): { levelM: number; isMeasured: boolean } {
  if (byRange && nowS - byRange.atS <= RANGE_LASTS_S) return { levelM: byRange.levelM, isMeasured: true };
  return { levelM: byMap && nowS - byMap.atS <= TERRAIN_LASTS_S ? byMap.levelM : 0, isMeasured: false };
}

/** Never negative: a vehicle that flies below the ground that it knows of is that far from it. */
export const clearanceM = (ground: Ground, heightM: number, nowS: number): number =>
  Math.abs(heightM - groundLevelM(ground, nowS).levelM);
