import { circle, depthM, groundDistanceM, polygon, type Region, type Side } from '../../geometry/region.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { Area } from '../../schema/area.js';
import type { Flow, Point } from '../../schema/flow.js';
import type { SiteAreas } from '../../schema/site.js';
import { fencesOf } from '../../schema/readings.js';
import { HOME, toNed } from '../../sim/physics/geodesy.js';
import type { SimulatedVehicle } from '../../sim/simulated-vehicle.js';

function regionOf({ center = [0, 0], radius_m = 0, polygon: corners }: Area): Region {
  const place = ([latitudeDeg, longitudeDeg]: [number, number]) =>
    toNed({ ...HOME, latitudeDeg, longitudeDeg });
  return corners ? polygon(corners.map(place)) : circle(place(center), radius_m);
}

/** How far a place is from the nearest of a flat site's limits. Negative beyond one. */
export function roomGauge(site: SiteAreas): (placeNedM: Vector3) => number {
  const limits = [
    ...fencesOf(site)
      .flat()
      .map((area): [Region, Side] => [regionOf(area), 'outside']),
    ...site.prohibited_zones.map((zone): [Region, Side] => [regionOf(zone), 'inside']),
  ];
  return (placeNedM) =>
    Math.min(...limits.map(([region, forbidden]) => -depthM(region, forbidden, placeNedM)));
}

/** How far the nearest photo is from the planned place that was served worst. */
export function worstPhotoM(planned: readonly Point[], takenNedM: readonly Vector3[]): number {
  const missM = (point: Point) =>
    Math.min(
      ...takenNedM.map((taken) => groundDistanceM(taken, [point.north_of_home_m, point.east_of_home_m, 0])),
    );
  return Math.max(0, ...planned.map(missM));
}

/** Measures a job by the simulator's truth: how near it came to the site's limits, and where the photos lie. */
export class JobOutcome {
  readonly #vehicle: SimulatedVehicle;
  readonly #roomM: (placeNedM: Vector3) => number;
  readonly #planned: Point[] = [];
  #leastRoomM = Infinity;

  constructor(site: SiteAreas, vehicle: SimulatedVehicle) {
    this.#vehicle = vehicle;
    this.#roomM = roomGauge(site);
  }

  look(): void {
    this.#leastRoomM = Math.min(this.#leastRoomM, this.#roomM(this.#vehicle.truth.positionNedM));
  }

  noteFlow({ state, planned_photos = [] }: Flow): void {
    if (state === 'CLOSED') this.#planned.push(...planned_photos);
  }

  describe(): string[] {
    const takenNedM = this.#vehicle.camera?.exposures.map(({ positionNedM }) => positionNedM) ?? [];
    const roomM = this.#leastRoomM;
    return [
      roomM > 0
        ? `The vehicle kept ${roomM.toFixed(1)} m or more from the fence and from every zone.`
        : `The vehicle broke the site's limits by ${(-roomM).toFixed(1)} m.`,
      `It took ${takenNedM.length} photos of ${this.#planned.length} planned, within ${worstPhotoM(this.#planned, takenNedM).toFixed(1)} m of their places.`,
    ];
  }
}
