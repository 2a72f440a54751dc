// Whether a vehicle flies, for a log that has no landed state.
export const AIRBORNE_HEIGHT_M = 1.5;
/** A barometer in the propellers' wash reads a few metres low on the ground, but no vehicle travels there. */
const [SURELY_BELOW_M, SURELY_MOVING_MPS] = [5, 2];
/** An autopilot that has called itself active for this long, and has not climbed, is flying low. */
const LOW_FLIGHT_S = 10;
const AT_HOME_M = 0.5;

interface Motion {
  heightM: number;
  speedMps: number;
  bootS: number;
}

/** Good for one boot of the autopilot. */
export class Airborne {
  #armed = false;
  #standby = false;
  /** ArduCopter stays in standby while it is armed and landed. */
  #tellsOfLanding = false;
  #activeSinceS: number | undefined;
  #groundM = 0;
  #lastHeightM = 0;
  #hasClimbed = false;

  takeHeartbeat(armed: boolean, standby = false): void {
    [this.#armed, this.#standby] = [armed, standby];
    this.#tellsOfLanding ||= armed && standby;
    // Only at a heartbeat: between two, or with some lost, the climb may have begun.
    if (!armed || standby) this.#groundM = this.#lastHeightM;
  }

  /** `heightM` is from any datum that stays put during a flight. */
  isAirborne({ heightM, speedMps, bootS }: Motion): boolean {
    if (Number.isFinite(heightM)) this.#lastHeightM = heightM;
    if (!this.#armed || this.#standby) {
      [this.#activeSinceS, this.#hasClimbed] = [undefined, false];
      return false;
    }
    // ArduCopter moves home to where it is armed, and its height then starts again from 0.
    if (!this.#hasClimbed && Math.abs(heightM) < AT_HOME_M && speedMps < SURELY_MOVING_MPS) this.#groundM = 0;
    const aboveM = heightM - this.#groundM;
    const fliesBelow =
      aboveM < -AIRBORNE_HEIGHT_M && (aboveM < -SURELY_BELOW_M || speedMps > SURELY_MOVING_MPS);
    if (aboveM > AIRBORNE_HEIGHT_M || fliesBelow) return (this.#hasClimbed = true);
    return this.#tellsOfLanding && !this.#hasClimbed && bootS - (this.#activeSinceS ??= bootS) > LOW_FLIGHT_S;
  }
}
