/** Metres per unit of relative pressure, in the standard atmosphere at sea level. */
export const SCALE_HEIGHT_M = 8434;
