// Where a contract and the site keep the vehicle, and how far a place is past each of those bounds.
import { heightInM, isLocal, onMap, type Place, shapeOf, slackAt } from '../areas.js';
import type { Area, Contract, Home, Site, Zone } from '../reading/governance.js';
import type { Excursion } from '../report.js';

/** A GLOBAL_POSITION_INT, or indoors a LOCAL_POSITION_NED. */
export interface Fix {
  /** Undefined indoors, where the origin is home. */
  coordinates: readonly [latitudeDeg: number, longitudeDeg: number] | undefined;
  fromOrigin: Place;
  altitudeAboveHomeM: number;
  speedMps: number;
  /** By the autopilot's clock. */
  bootS: number;
}

export interface Bound extends Pick<Excursion, 'rule' | 'zone' | 'of'> {
  /** Nearer the edge than this proves nothing. */
  slackM: number;
  /** It stays where it is when home moves. */
  isFixed: boolean;
  /** Negative on the right side, and NaN if that can't be told. */
  pastM(fix: Fix, home: Home | undefined): number;
}

/** How far a fix is inside an area. */
function depthIn(area: Area): (fix: Fix) => number {
  const [latitude = NaN, longitude = NaN] = area.center ?? area.polygon?.[0] ?? [];
  const origin = { latitude_deg: latitude, longitude_deg: longitude };
  const shape = shapeOf(area, origin);
  if (isLocal(area)) return ({ fromOrigin }) => shape.depthM(fromOrigin);
  return ({ coordinates }) => (coordinates ? shape.depthM(onMap(coordinates, origin)) : NaN);
}

function zoneBound(zone: Zone, of: Bound['of']): Bound {
  const depthM = depthIn(zone);
  return {
    ...{ rule: 'prohibited_zones', zone: zone.name, of, slackM: slackAt(zone.radius_m ?? 0), isFixed: true },
    pastM: (fix) => Math.min(depthM(fix), heightInM(zone, fix.altitudeAboveHomeM)),
  };
}

/** The vehicle may be in any of its parts. */
function fenceBound(parts: readonly Area[], of: Bound['of']): Bound {
  const depths = parts.map(depthIn);
  return {
    ...{ rule: 'inclusion_fence', zone: null, of, slackM: slackAt(parts[0]?.radius_m ?? 0), isFixed: true },
    pastM: (fix) => -Math.max(...depths.map((depthM) => depthM(fix))),
  };
}

export function areaBounds(areas: Site, of: Bound['of']): Bound[] {
  const {
    prohibited_zones: zones,
    inclusion_fence: fence,
    inside_all_of: fences = [],
    inside_any_of: parts,
  } = areas;
  return [
    ...zones.map((zone) => zoneBound(zone, of)),
    ...[...(fence ? [fence] : []), ...fences].map((each) => fenceBound([each], of)),
    ...(parts ? [fenceBound(parts, of)] : []),
  ];
}

export function boundsOf(contract: Contract): Bound[] {
  const { site, max_distance_from_home_m: range, max_altitude_above_home_m: ceiling } = contract;
  const bounds = [...areaBounds(contract, 'contract'), ...(site ? areaBounds(site, 'site') : [])];
  if (range !== undefined) {
    bounds.push({
      rule: 'max_distance_from_home_m',
      zone: null,
      of: 'contract',
      slackM: slackAt(range),
      isFixed: false,
      pastM: ({ coordinates, fromOrigin }, home) => {
        if (!coordinates) return Math.hypot(...fromOrigin) - range;
        return home ? Math.hypot(...onMap(coordinates, home)) - range : NaN;
      },
    });
  }
  if (ceiling !== undefined) {
    bounds.push({
      rule: 'max_altitude_above_home_m',
      zone: null,
      of: 'contract',
      slackM: slackAt(0),
      isFixed: false,
      pastM: ({ altitudeAboveHomeM }) => altitudeAboveHomeM - ceiling,
    });
  }
  return bounds;
}
