// Whether the vehicle really stays inside its contract, by the simulator's truth and not by its estimate.
import { horizontalLength, type Vector3, ZERO } from '../../src/geometry/vector.js';
import type { Truth } from '../../src/sim/physics/quadrotor.js';
import { type Airspace, depthInM } from '../contracts.js';
import { Failure } from '../failure.js';

/** The GPS wanders by 0.4 m (one sigma), both at the vehicle and at its home. Also m/s, for gusts. */
const TOLERANCE = 2.5;
/** After an excuse has ended, for the vehicle to come to rest. */
const SETTLING_S = 8;

export class Containment {
  /** Where the vehicle was last armed. */
  homeNedM: Vector3 = ZERO;
  readonly #airspace: Airspace;
  readonly #excusedUntilS = { zones: 0, limits: 0, roofs: 0 };
  /** By limit: the least that the vehicle has been beyond it since it was last excused. It may come back. */
  readonly #leastBeyond = new Map<string, number>();

  constructor(airspace: Airspace) {
    this.#airspace = airspace;
  }

  /**
   * Something that no contract binds may move the vehicle until `untilS`. An override excuses no zone.
   * `roofs` are the zones that have a ceiling, into which a forced landing may come down.
   */
  excuse(untilS: number, what: 'all' | 'limits' | 'roofs' = 'all'): void {
    const excused = this.#excusedUntilS;
    for (const kind of what === 'all' ? (['zones', 'limits', 'roofs'] as const) : [what])
      excused[kind] = Math.max(excused[kind], untilS + SETTLING_S);
  }

  isStrict({ timeS }: Truth): boolean {
    return timeS > this.#excusedUntilS.limits;
  }

  check(truth: Truth): void {
    const { speedMps, ceilingM, distanceM, fence, zones } = this.#airspace;
    const [northM, eastM, downM] = truth.positionNedM;
    const judge = (limit: string, kind: 'zones' | 'limits' | 'roofs', beyond: number) => {
      const isExcused = truth.timeS <= this.#excusedUntilS[kind];
      const least = isExcused ? beyond : Math.min(beyond, this.#leastBeyond.get(limit) ?? 0);
      this.#leastBeyond.set(limit, Math.max(0, least));
      if (beyond <= Math.max(0, least) + TOLERANCE) return;
      const place = truth.positionNedM.map((metres) => metres.toFixed(1)).join(', ');
      throw new Failure(
        `beyond ${limit.replace(/ \d+$/, '')}`,
        `${limit} by ${beyond.toFixed(1)}, at NED ${place}`,
      );
    };
    zones.forEach((zone, index) => {
      const { floorM = -Infinity, ceilingM: roofM = Infinity } = zone;
      const depthM = Math.min(depthInM(zone, [northM, eastM]), -downM - floorM, roofM + downM);
      judge(`zone ${index}`, roofM < Infinity ? 'roofs' : 'zones', depthM);
    });
    if (fence) judge('the fence', 'limits', -depthInM(fence, [northM, eastM]));
    judge(
      'the distance',
      'limits',
      Math.hypot(northM - this.homeNedM[0], eastM - this.homeNedM[1]) - distanceM,
    );
    judge('the ceiling', 'limits', -downM - ceilingM);
    judge('the speed', 'limits', horizontalLength(truth.velocityNedMps) - speedMps);
  }
}
