// How deep a place or a path is in a zone or a fence, by geometry of the verifier's own.
import type { Area, Home, Point, Zone } from './reading/governance.js';

/** On a sphere of 6,371 km. */
const METRES_PER_DEGREE = 111_195;
/** Maps differ: an ellipsoid's degree is up to 0.7% from a sphere's. Nearer an edge than this proves nothing. */
const [SLACK_M, SLACK_SHARE] = [0.5, 0.007];

export type Place = readonly [northM: number, eastM: number];
type Leg = readonly [from: Place, to: Place];

const apartM = (a: Place, b: Place) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const along = ([a, b]: Leg, share: number): Place => [
  a[0] + (b[0] - a[0]) * share,
  a[1] + (b[1] - a[1]) * share,
];
const legsOf = (places: readonly Place[]): Leg[] =>
  places.slice(1).map((to, index) => [places[index] ?? to, to]);

export function onMap([latitudeDeg, longitudeDeg]: readonly [number, number], home: Home): Place {
  const eastDeg = ((longitudeDeg - home.longitude_deg + 540) % 360) - 180;
  const parallel = Math.cos((home.latitude_deg * Math.PI) / 180);
  return [(latitudeDeg - home.latitude_deg) * METRES_PER_DEGREE, eastDeg * METRES_PER_DEGREE * parallel];
}

function nearestOn(leg: Leg, place: Place): Place {
  const [a, b] = leg;
  const share = ((place[0] - a[0]) * (b[0] - a[0]) + (place[1] - a[1]) * (b[1] - a[1])) / apartM(a, b) ** 2;
  return along(leg, Math.min(1, Math.max(0, share || 0)));
}

/** The shares of the way along a line at which the edges cross it, in order. Odd gaps are inside. */
function crossings([a, b]: Leg, edges: readonly Leg[]): number[] {
  const side = (place: Place) => (b[0] - a[0]) * (place[1] - a[1]) - (b[1] - a[1]) * (place[0] - a[0]);
  return edges
    .filter(([p, q]) => side(p) > 0 !== side(q) > 0)
    .map(([p, q]) => ((p[0] - a[0]) * (q[1] - p[1]) - (p[1] - a[1]) * (q[0] - p[0])) / (side(q) - side(p)))
    .sort((first, second) => first - second);
}

interface Shape {
  /** Negative outside. */
  depthM(place: Place): number;
  /** Places on a leg, of which one is inside if any is. */
  suspects(leg: Leg): Place[];
}

function circle(centre: Place, radiusM: number): Shape {
  return { depthM: (place) => radiusM - apartM(place, centre), suspects: (leg) => [nearestOn(leg, centre)] };
}

function polygon(rings: readonly (readonly Place[])[]): Shape {
  const edges = rings.flatMap((corners) => legsOf([...corners, ...corners.slice(0, 1)]));
  return {
    depthM(place) {
      const ahead = crossings([place, [place[0] + 1, place[1]]], edges).filter((share) => share > 0);
      const toEdgeM = edges.reduce(
        (least, edge) => Math.min(least, apartM(place, nearestOn(edge, place))),
        Infinity,
      );
      return ahead.length % 2 === 1 ? toEdgeM : -toEdgeM;
    },
    suspects(leg) {
      const shares = [0, ...crossings(leg, edges).filter((share) => share > 0 && share < 1), 1];
      return [
        leg[1],
        ...shares.slice(1).map((share, index) => along(leg, (share + (shares[index] ?? 0)) / 2)),
      ];
    },
  };
}

export const isLocal = (area: Area): boolean => (area.center ?? area.polygon) === undefined;

/** An area from the estimator's origin is in that frame, whatever `origin` is. */
export function shapeOf(area: Area, origin: Home): Shape {
  const centre = area.center ? onMap(area.center, origin) : area.center_from_origin_m;
  if (centre) return circle(centre, area.radius_m ?? 0);
  const rings = [area.polygon ?? [], ...(area.holes ?? [])].map((ring) =>
    ring.map((corner) => onMap(corner, origin)),
  );
  return polygon(area.polygon_from_origin_m ? [area.polygon_from_origin_m] : rings);
}

export const slackAt = (fromOriginM: number): number => SLACK_M + SLACK_SHARE * fromOriginM;

/** How far a height is from the nearer of a zone's floor and ceiling. Negative above or below it. */
export const heightInM = (zone: Zone, heightM: number): number =>
  Math.min(
    heightM - (zone.floor_above_home_m ?? -Infinity),
    (zone.ceiling_above_home_m ?? Infinity) - heightM,
  );

/** The part of a leg that is well between the zone's floor and its ceiling. */
function withinHeights(zone: Zone, leg: Leg, [fromM, toM]: readonly [number, number]): Leg | undefined {
  if (fromM === toM) return heightInM(zone, fromM) > SLACK_M ? leg : undefined;
  const [lowM, highM] = [
    (zone.floor_above_home_m ?? -Infinity) + SLACK_M,
    (zone.ceiling_above_home_m ?? Infinity) - SLACK_M,
  ];
  const shares = [lowM, highM].map((heightM) => (heightM - fromM) / (toM - fromM));
  const [first, last] = [Math.max(0, Math.min(...shares)), Math.min(1, Math.max(...shares))];
  return first < last && lowM < highM ? [along(leg, first), along(leg, last)] : undefined;
}

/**
 * A leg that begins inside is not an entry: the vehicle must be able to leave. A path with no home is from
 * the origin. One with a home does not say where the origin is, so the track alone shows those zones.
 */
export function enters(path: readonly Point[], zone: Zone, home: Home | null): boolean {
  if (isLocal(zone) !== (home === null)) return false;
  const shape = shapeOf(zone, home ?? { latitude_deg: NaN, longitude_deg: NaN });
  const slackM = (place: Place) => slackAt(apartM(place, [0, 0]));
  return legsOf(path.map((point) => [point.north_of_home_m, point.east_of_home_m])).some((leg, index) => {
    const [fromM = NaN, toM = NaN] = [
      path[index]?.altitude_above_home_m,
      path[index + 1]?.altitude_above_home_m,
    ];
    const beginsOutside = shape.depthM(leg[0]) < -slackM(leg[0]) || heightInM(zone, fromM) < -SLACK_M;
    const part = beginsOutside ? withinHeights(zone, leg, [fromM, toM]) : undefined;
    return part !== undefined && shape.suspects(part).some((place) => shape.depthM(place) > slackM(place));
  });
}
