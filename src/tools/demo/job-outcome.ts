import { circle, depthM, groundDistanceM, polygon, type Region, type Side } from '../../geometry/region.js';
import type { Vector3 } from '../../geometry/vector.js';
import type { Area } from '../../schema/area.js';
import type { Flow } from '../../schema/flow.js';
import { fencesOf, type SiteAreas } from '../../schema/site.js';
import { HOME, toNed } from '../../sim/physics/geodesy.js';
import type { SimulatedVehicle } from '../../sim/simulated-vehicle.js';

function regionOf({ center = [0, 0], radius_m = 0, polygon: corners }: Area): Region {
  const place = ([latitudeDeg, longitudeDeg]: [number, number]) =>
    toNed({ ...HOME, latitudeDeg, longitudeDeg });
  return corners ? polygon(corners.map(place)) : circle(place(center), radius_m);
}

/** Measures a job by the simulator's truth: how near it came to the site's limits, and where the photos lie. */
export class JobOutcome {
  readonly #vehicle: SimulatedVehicle;
  readonly #limits: [Region, Side][];
  readonly #plannedNedM: Vector3[] = [];
  #leastRoomM = Infinity;

  constructor(site: SiteAreas, vehicle: SimulatedVehicle) {
    this.#vehicle = vehicle;
    this.#limits = [
      ...fencesOf(site)
        .flat()
        .map((area): [Region, Side] => [regionOf(area), 'outside']),
      ...site.prohibited_zones.map((zone): [Region, Side] => [regionOf(zone), 'inside']),
    ];
  }

  look(): void {
    for (const [region, forbidden] of this.#limits)
      this.#leastRoomM = Math.min(
        this.#leastRoomM,
        -depthM(region, forbidden, this.#vehicle.truth.positionNedM),
      );
  }

  noteFlow({ state, planned_photos = [] }: Flow): void {
    if (state === 'CLOSED')
      this.#plannedNedM.push(
        ...planned_photos.map((point): Vector3 => [point.north_of_home_m, point.east_of_home_m, 0]),
      );
  }

  describe(): string[] {
    const exposures = this.#vehicle.camera?.exposures ?? [];
    const missesM = this.#plannedNedM.map((planned) =>
      Math.min(...exposures.map((each) => groundDistanceM(each.positionNedM, planned))),
    );
    const roomM = this.#leastRoomM;
    return [
      roomM > 0
        ? `The vehicle kept ${roomM.toFixed(1)} m or more from the fence and from every zone.`
        : `The vehicle broke the site's limits by ${(-roomM).toFixed(1)} m.`,
      `It took ${exposures.length} photos of ${missesM.length} planned, within ${Math.max(0, ...missesM).toFixed(1)} m of their places.`,
    ];
  }
}
