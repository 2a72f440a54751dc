import { add, scale, ZERO, type Vector3 } from '../../geometry/vector.js';
import { toGeo, type GeoPoint } from './geodesy.js';
import type { Truth } from './quadrotor.js';
import { Wander, type Random } from './random.js';

export type GpsFault =
  | { readonly kind: 'loss' }
  | { readonly kind: 'frozen' }
  | { readonly kind: 'jump'; readonly offsetNedM: Vector3 }
  /** Position walks away at this velocity. A coherent spoof falsifies the reported velocity to match. */
  | { readonly kind: 'spoof'; readonly velocityNedMps: Vector3; readonly coherent: boolean };

export interface GpsFix extends GeoPoint {
  /** MAVLink's GPS_FIX_TYPE: 1 is no fix, 3 is a 3D fix, 6 is RTK. */
  readonly fixType: 1 | 3 | 6;
  readonly satellites: number;
  readonly positionNedM: Vector3;
  readonly velocityNedMps: Vector3;
  readonly horizontalAccuracyM: number;
  readonly verticalAccuracyM: number;
}

export const GPS_LATENCY_S = 0.12;
const PERIOD_S = 0.1;
const WANDER_SIGMA_M: Vector3 = [0.4, 0.4, 0.5];
const WANDER_CORRELATION_S = 60;
const VELOCITY_SIGMA_MPS: Vector3 = [0.04, 0.04, 0.06];
const SPOOF_RAMP_S = 4;
const LOCKED = { fixType: 3, satellites: 14, horizontalAccuracyM: 0.8, verticalAccuracyM: 1.2 } as const;
const LOST = { fixType: 1, satellites: 0, horizontalAccuracyM: 99, verticalAccuracyM: 99 } as const;

/** A 10 Hz receiver whose fixes wander and come late. */
export class Gps {
  readonly #random: Random;
  readonly #wander: Wander;
  readonly #underWay: { dueS: number; fix: GpsFix }[] = [];
  #nextFixS = 0;
  #lastFix: GpsFix | undefined;
  #spoofedS = 0;
  #spoofOffsetNedM = ZERO;

  constructor(random: Random) {
    this.#random = random;
    this.#wander = new Wander(random, WANDER_CORRELATION_S);
  }

  /** Call it on every step. It returns each fix once, when it arrives. */
  read(truth: Truth, fault: GpsFault | undefined): GpsFix | undefined {
    if (truth.timeS >= this.#nextFixS) {
      this.#nextFixS = Math.max(this.#nextFixS + PERIOD_S, truth.timeS);
      this.#lastFix = this.#measure(truth, fault);
      this.#underWay.push({ dueS: truth.timeS + GPS_LATENCY_S, fix: this.#lastFix });
    }
    const [oldest] = this.#underWay;
    return oldest && oldest.dueS <= truth.timeS ? this.#underWay.shift()?.fix : undefined;
  }

  #measure(truth: Truth, fault: GpsFault | undefined): GpsFix {
    let positionNedM = add(truth.positionNedM, this.#wander.step(PERIOD_S, WANDER_SIGMA_M));
    let velocityNedMps = add(truth.velocityNedMps, this.#random.noiseVector(VELOCITY_SIGMA_MPS));
    if (fault?.kind === 'spoof') {
      this.#spoofedS += PERIOD_S;
      const walkNedMps = scale(fault.velocityNedMps, Math.min(this.#spoofedS / SPOOF_RAMP_S, 1));
      this.#spoofOffsetNedM = add(this.#spoofOffsetNedM, scale(walkNedMps, PERIOD_S));
      positionNedM = add(positionNedM, this.#spoofOffsetNedM);
      if (fault.coherent) velocityNedMps = add(velocityNedMps, walkNedMps);
    } else {
      this.#spoofedS = 0;
      this.#spoofOffsetNedM = ZERO;
    }
    if (fault?.kind === 'jump') positionNedM = add(positionNedM, fault.offsetNedM);
    const fresh: GpsFix = { ...LOCKED, ...toGeo(positionNedM), positionNedM, velocityNedMps };
    if (fault?.kind === 'loss') return { ...(this.#lastFix ?? fresh), ...LOST, velocityNedMps: ZERO };
    return fault?.kind === 'frozen' ? (this.#lastFix ?? fresh) : fresh;
  }
}
