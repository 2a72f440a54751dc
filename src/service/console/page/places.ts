// Places in metres from home, as the drawings need them.
import { offsetNedM } from '../../../geometry/place.js';
import type { Area, Contract } from '../../../schema/contract.js';
import type { Point, Situation } from '../../../schema/flow.js';

export type Spot = Pick<Point, 'north_of_home_m' | 'east_of_home_m'>;

export interface Boundary {
  /** The contract's key. */
  rule: 'prohibited_zones' | 'inclusion_fence' | 'max_distance_from_home_m';
  name: string;
  /** A polygon's corners, or the centre of a circle. */
  spots: Spot[];
  /** 0 for a polygon. */
  radiusM: number;
}

export const HOME: Spot = { north_of_home_m: 0, east_of_home_m: 0 };

export const groundDistanceM = (a: Spot, b: Spot): number =>
  Math.hypot(a.north_of_home_m - b.north_of_home_m, a.east_of_home_m - b.east_of_home_m);

export function positionOf({ vehicle }: Situation): Point | undefined {
  const { north_of_home_m, east_of_home_m, altitude_above_home_m } = vehicle;
  if (north_of_home_m === null || east_of_home_m === null || altitude_above_home_m === null) return undefined;
  return { north_of_home_m, east_of_home_m, altitude_above_home_m };
}

export function groundSpeedMps({ vehicle }: Situation): number | null {
  const { velocity_north_mps: north, velocity_east_mps: east } = vehicle;
  return north === null || east === null ? null : Math.hypot(north, east);
}

type Home = NonNullable<Situation['home']>;

export const coordinatesOf = (home: Home) => ({
  latitudeDeg: home.latitude_deg,
  longitudeDeg: home.longitude_deg,
});

function shapeOf({ center, radius_m: radiusM = 0, polygon }: Area, home: Home) {
  const spots = (polygon ?? (center ? [center] : [])).map(([latitudeDeg, longitudeDeg]): Spot => {
    const [north, east] = offsetNedM(coordinatesOf(home), { latitudeDeg, longitudeDeg });
    return { north_of_home_m: north, east_of_home_m: east };
  });
  return { spots, radiusM };
}

/** One that several contracts share is given once. */
export function boundariesOf(contracts: readonly Contract[], home: Home | null): Boundary[] {
  const all: Boundary[] = [];
  for (const { max_distance_from_home_m: radiusM, inclusion_fence: fence, ...contract } of contracts) {
    if (radiusM) all.push({ rule: 'max_distance_from_home_m', name: `${radiusM} m`, spots: [HOME], radiusM });
    if (!home) continue;
    if (fence) all.push({ rule: 'inclusion_fence', name: 'fence', ...shapeOf(fence, home) });
    for (const zone of contract.prohibited_zones) {
      all.push({ rule: 'prohibited_zones', name: zone.name, ...shapeOf(zone, home) });
    }
  }
  return [...new Map(all.map((boundary) => [JSON.stringify(boundary), boundary])).values()];
}
