import { horizontalLength } from '../../geometry/vector.js';
import type { SimulatedVehicle } from '../../sim/simulated-vehicle.js';
import type { Truth } from '../../sim/physics/quadrotor.js';
import type { Timeline } from './timeline.js';

/** Higher than any bounce. */
const AIRBORNE_M = 0.2;

export const heightM = (truth: Truth): number => -truth.positionNedM[2];

export function describeMotion(truth: Truth): string {
  return `${heightM(truth).toFixed(1)} m up at ${horizontalLength(truth.velocityNedMps).toFixed(1)} m/s`;
}

/** Watches the simulator's truth, and tells of each change that a person on the field would see. */
export class Spotter {
  readonly #vehicle: SimulatedVehicle;
  readonly #timeline: Timeline;
  #mode: string;
  #armed: boolean;
  #airborne: boolean;

  constructor(vehicle: SimulatedVehicle, timeline: Timeline) {
    this.#vehicle = vehicle;
    this.#timeline = timeline;
    this.#mode = vehicle.mode;
    this.#armed = vehicle.armed;
    this.#airborne = !vehicle.truth.onGround;
  }

  look(): void {
    const { mode, armed, truth } = this.#vehicle;
    const tell = (text: string) => this.#timeline.event(truth.timeS, 'vehicle', text);
    const airborne = !truth.onGround && (this.#airborne || heightM(truth) > AIRBORNE_M);
    if (armed !== this.#armed) tell(armed ? `armed in ${mode}` : 'disarmed');
    else if (mode !== this.#mode)
      tell(airborne ? `now in ${mode}, ${describeMotion(truth)}` : `now in ${mode}`);
    if (airborne !== this.#airborne) tell(airborne ? 'lifts off' : 'touches down');
    this.#mode = mode;
    this.#armed = armed;
    this.#airborne = airborne;
  }
}
