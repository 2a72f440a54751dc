// The battery's gauge. It drains with the motors' power, and an empty one stops nothing.
import type { Motors } from './physics/quadrotor.js';

const FRESH_PERCENT = 90;
/** From full to empty, in a hover. */
const ENDURANCE_S = 25 * 60;
/** After a flight, somebody has fitted a fresh one by then. */
const SWAP_AFTER_S = 20;

export class Battery {
  /** Set it to stage a low battery. */
  percent: number;
  readonly #hoverThrust: number;
  /** Undefined until the motors have run. */
  #idleS: number | undefined;

  constructor(hoverThrust: number, percent = FRESH_PERCENT) {
    this.#hoverThrust = hoverThrust;
    this.percent = percent;
  }

  step(motors: Motors, isArmed: boolean, stepS: number): void {
    if (isArmed) {
      // A rotor's power goes with its thrust to the 3/2.
      const load = Math.max(
        0,
        motors.reduce((sum, thrust) => sum + thrust, 0) / motors.length / this.#hoverThrust,
      );
      this.percent = Math.max(0, this.percent - (100 * load * Math.sqrt(load) * stepS) / ENDURANCE_S);
      this.#idleS = 0;
    } else if (this.#idleS !== undefined && (this.#idleS += stepS) > SWAP_AFTER_S) {
      [this.percent, this.#idleS] = [FRESH_PERCENT, undefined];
    }
  }
}
