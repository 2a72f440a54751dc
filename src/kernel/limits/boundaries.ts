// The zones and fences of a contract and the site, laid out in metres.
import type { Obstacle } from '../../geometry/detour.js';
import { type Coordinates, offsetNedM } from '../../geometry/place.js';
import { circle, polygon, type Region } from '../../geometry/region.js';
import { type Vector3, ZERO } from '../../geometry/vector.js';
import type { Area, Zone } from '../../schema/area.js';
import { isFromOrigin, fencesOf } from '../../schema/readings.js';
import type { Reason } from '../../schema/flow.js';
import { reason } from '../governance/reason.js';
import { shown, shownBeside } from './over-limit.js';
import type { Terms } from './terms.js';

/** What places are measured from. Indoors its coordinates are NaN, so that no place on the globe passes. */
export interface Home extends Coordinates {
  /** The estimator's origin, from home. */
  originNedM?: Vector3;
}

export const isOnGlobe = ({ latitudeDeg }: Home): boolean => !Number.isNaN(latitudeDeg);

export interface Boundary extends Obstacle {
  /** Such as `the zone "mast"`. */
  title: string;
  floorM: number;
  ceilingM: number;
  explain(depthM: number): Reason;
}

/** The local and the global position are read at different times, so their offset wanders, and is rounded. */
const ORIGIN_STEP_M = 0.25;
const ALL_HEIGHTS = { floorM: -Infinity, ceilingM: Infinity };

function regionOf(parts: readonly Area[], home: Home): Region {
  const [north, east] = home.originNedM ?? [NaN, NaN];
  const onGlobe = ([latitudeDeg, longitudeDeg]: readonly [number, number]) =>
    offsetNedM(home, { latitudeDeg, longitudeDeg });
  const local = ([northM, eastM]: readonly [number, number]): Vector3 => [north + northM, east + eastM, 0];
  const [{ center, center_from_origin_m: localCenter, radius_m: radiusM = NaN } = {}] = parts;
  if (center) return circle(onGlobe(center), radiusM);
  if (localCenter) return circle(local(localCenter), radiusM);
  return polygon(
    ...parts.flatMap(({ polygon: corners = [], holes = [], polygon_from_origin_m: localCorners }) =>
      localCorners ? [localCorners.map(local)] : [corners, ...holes].map((ring) => ring.map(onGlobe)),
    ),
  );
}

const reach = (depthM: number, side: string) =>
  depthM <= 0 ? `comes within ${shown(-depthM) ?? 0} m of` : `goes ${shown(depthM) ?? '?'} m ${side}`;

function zoneBoundary(zone: Zone, owner: string, home: Home): Boundary {
  const { name, floor_above_home_m: statedM = 0, ceiling_above_home_m: ceilingM = Infinity } = zone;
  // A floor of 0 means the ground, also where that is lower than home.
  const floorM = statedM > 0 ? statedM : -Infinity;
  const [rule, title] = ['prohibited_zones', `${owner} zone "${name}"`];
  const ways = [
    'take a route around it',
    ...(ceilingM < Infinity ? [`above ${ceilingM} m`] : []),
    ...(floorM > 0 ? [`below ${floorM} m`] : []),
  ];
  const explain = (depthM: number) => {
    const details = { rule, limit: name, value: shown(depthM) };
    return reason(
      'prohibited_zone',
      `${rule}: the path ${reach(depthM, 'into')} ${title}`,
      ways.join(', or '),
      details,
    );
  };
  return { region: regionOf([zone], home), forbidden: 'inside', title, floorM, ceilingM, explain };
}

/** `limit` tells one fence from another, so that an override lifts only those that its operator was shown. */
function fenceBoundary(parts: readonly Area[], owner: string, limit: Reason['limit'], home: Home): Boundary {
  const [rule, title] = ['inclusion_fence', `${owner} fence`];
  const explain = (depthM: number) => {
    const problem = `${rule}: the path ${reach(depthM, 'outside')} ${title}`;
    return reason('limit_exceeded', problem, 'keep every leg inside the fence', {
      rule,
      limit,
      value: shown(depthM),
    });
  };
  return { region: regionOf(parts, home), forbidden: 'outside', title, ...ALL_HEIGHTS, explain };
}

function distanceBoundary(limit: number): Boundary {
  const rule = 'max_distance_from_home_m';
  const explain = (depthM: number) => {
    const value = shownBeside(limit + depthM, limit);
    const against = depthM > 0 ? 'and the limit is' : 'too near the limit of';
    const problem = `${rule}: the path reaches ${value ?? '?'}, ${against} ${limit}`;
    return reason('limit_exceeded', problem, `stay within ${limit} m of home`, { rule, limit, value });
  };
  return { region: circle(ZERO, limit), forbidden: 'outside', title: rule, ...ALL_HEIGHTS, explain };
}

function layOut(terms: Terms, home: Home): Boundary[] {
  const { site, prohibited_zones: zones, inclusion_fence: fence, max_distance_from_home_m: radiusM } = terms;
  return [
    ...zones.map((zone) => zoneBoundary(zone, 'the', home)),
    ...(site?.prohibited_zones ?? []).map((zone) => zoneBoundary(zone, "the site's", home)),
    ...(fence ? [fenceBoundary([fence], 'the', 0, home)] : []),
    ...(site
      ? fencesOf(site).map((parts) => fenceBoundary(parts, "the site's", `site ${site.version}`, home))
      : []),
    ...(radiusM === undefined ? [] : [distanceBoundary(radiusM)]),
  ];
}

function usesOrigin({ site, prohibited_zones: zones, inclusion_fence: fence }: Terms): boolean {
  const ofSite = site ? [...site.prohibited_zones, ...fencesOf(site).flat()] : [];
  return [...zones, ...ofSite, fence ?? {}].some(isFromOrigin);
}

/** Only a memo: the kernel's state holds the terms and home, and a replay lays them out again. */
const laidOut = new WeakMap<Terms, { from: number[]; usesOrigin: boolean; boundaries: Boundary[] }>();

/** One that can't be placed, such as an area on the globe indoors, has a centre that is not a number. */
export function boundariesOf(terms: Terms, home: Home): Boundary[] {
  const known = laidOut.get(terms);
  const isLocal = known?.usesOrigin ?? usesOrigin(terms);
  const [northM = NaN, eastM = NaN] = (isLocal ? (home.originNedM ?? []) : []).map(
    (valueM) => Math.round(valueM / ORIGIN_STEP_M) * ORIGIN_STEP_M,
  );
  const from = [home.latitudeDeg, home.longitudeDeg, northM, eastM];
  if (known?.from.every((value, index) => Object.is(value, from[index]))) return known.boundaries;
  const boundaries = layOut(terms, { ...home, originNedM: [northM, eastM, 0] });
  laidOut.set(terms, { from, usesOrigin: isLocal, boundaries });
  return boundaries;
}

export const isPlaced = ({ region }: Boundary): boolean => !Number.isNaN(region.centerNedM[0]);
