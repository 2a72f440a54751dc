// Where a contract keeps the vehicle, and how far a place is past each of those bounds.
import { onMap, shapeOf, slackAt } from '../areas.js';
import type { Area, Contract, Home } from '../reading/governance.js';
import type { Excursion } from '../report.js';

/** A GLOBAL_POSITION_INT. */
export interface Fix {
  coordinates: readonly [latitudeDeg: number, longitudeDeg: number];
  altitudeAboveHomeM: number;
  speedMps: number;
  /** By the autopilot's clock. */
  bootS: number;
}

export interface Bound extends Pick<Excursion, 'rule' | 'zone'> {
  /** Nearer the edge than this proves nothing. */
  slackM: number;
  /** It stays where it is when home moves. */
  isFixed: boolean;
  /** Negative on the right side, and NaN if that can't be told. */
  pastM(fix: Fix, home: Home | undefined): number;
}

/** `side` is 1 for an area to keep out of, and -1 for one to keep in. */
function areaBound(area: Area, side: 1 | -1): Omit<Bound, 'rule' | 'zone'> {
  const [latitude = NaN, longitude = NaN] = area.center ?? area.polygon?.[0] ?? [];
  const origin = { latitude_deg: latitude, longitude_deg: longitude };
  const shape = shapeOf(area, origin);
  return {
    slackM: slackAt(area.radius_m ?? 0),
    isFixed: true,
    pastM: ({ coordinates }) => side * shape.depthM(onMap(coordinates, origin)),
  };
}

export function boundsOf(contract: Contract): Bound[] {
  const {
    inclusion_fence: fence,
    max_distance_from_home_m: range,
    max_altitude_above_home_m: ceiling,
  } = contract;
  const bounds = contract.prohibited_zones.map((zone): Bound => ({
    rule: 'prohibited_zones',
    zone: zone.name,
    ...areaBound(zone, 1),
  }));
  if (fence) bounds.push({ rule: 'inclusion_fence', zone: null, ...areaBound(fence, -1) });
  if (range !== undefined) {
    bounds.push({
      rule: 'max_distance_from_home_m',
      zone: null,
      slackM: slackAt(range),
      isFixed: false,
      pastM: ({ coordinates }, home) => (home ? Math.hypot(...onMap(coordinates, home)) - range : NaN),
    });
  }
  if (ceiling !== undefined) {
    bounds.push({
      rule: 'max_altitude_above_home_m',
      zone: null,
      slackM: slackAt(0),
      isFixed: false,
      pastM: ({ altitudeAboveHomeM }) => altitudeAboveHomeM - ceiling,
    });
  }
  return bounds;
}
