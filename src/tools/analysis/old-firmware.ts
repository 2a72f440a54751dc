// Up to 3.2, ArduCopter's GLOBAL_POSITION_INT had the climb rate where the rate of descent belongs, and the
// time of the last GPS fix as its stamp. Such logs name no version, but the first fault gives them away.
import type { GlobalSample } from '../../schema/samples.js';

const MAX_STEP_S = 3;
/** Noise alone doesn't add up to this. */
const CONVINCING_M = 3;

export class OldFirmwareSigns {
  #last: GlobalSample | undefined;
  /** Metres of real climb and descent: positive where the reported rate had the height's own sign. */
  #evidenceM = 0;

  take(global: GlobalSample): void {
    const last = this.#last ?? global;
    this.#last = global;
    const stepS = global.bootS - last.bootS;
    if (!(stepS > 0 && stepS <= MAX_STEP_S)) return;
    const climbM = global.altitudeAboveHomeM - last.altitudeAboveHomeM;
    const reportedM = global.velocityNedMps[2] * stepS;
    this.#evidenceM += Math.sign(climbM * reportedM) * Math.min(Math.abs(climbM), Math.abs(reportedM)) || 0;
  }

  get areConvincing(): boolean {
    return this.#evidenceM > CONVINCING_M;
  }
}

export function withRateOfDescent(global: GlobalSample): GlobalSample {
  const [north, east, up] = global.velocityNedMps;
  return { ...global, velocityNedMps: [north, east, -up] };
}
