import { headingOf, rotate, type Quaternion } from '../../geometry/quaternion.js';
import {
  add,
  GRAVITY_MPS2,
  horizontalLength,
  length,
  scale,
  subtract,
  ZERO,
  type Vector3,
} from '../../geometry/vector.js';
import { HOME } from '../physics/geodesy.js';
import { GPS_LATENCY_S, type GpsFix } from '../physics/gps.js';
import type { Truth } from '../physics/quadrotor.js';
import { turn } from '../physics/rotation.js';
import type { Readings, SensorFaults } from '../physics/sensors.js';
import { STEP_S } from './step.js';

/** Chosen so that each fault shows as it does on the real estimator. */
export interface EstimatorTuning {
  /** How long a GPS offset takes to be blended in. */
  blendS: number;
  /** The innovations at which a test ratio is 1, and the sample is rejected. */
  positionGateM: number;
  velocityGateMps: number;
  /** The low-pass filter on the reported ratios. */
  ratioLagS: number;
  /** How long GPS positions are rejected before the estimate jumps onto them. */
  resetAfterS: number;
  /** How long the position stays valid without GPS. */
  validForS: number;
}

export type TestRatios = Record<'velocity' | 'position' | 'height' | 'compass', number>;

interface Motion {
  positionNedM: Vector3;
  velocityNedMps: Vector3;
}

const GRAVITY_NED_MPS2: Vector3 = [0, 0, GRAVITY_MPS2];
const GPS_PERIOD_S = 0.1;
const GPS_LATENCY_STEPS = Math.round(GPS_LATENCY_S / STEP_S);
const VELOCITY_GAIN = 0.12;
const BIAS_GAIN_PER_S = 0.03;
const HEIGHT_GATE_M = 5;
const COMPASS_GATE_GAUSS = 0.15;
/** A GPS that has been silent for this long no longer steadies the velocity. */
const COASTING_AFTER_S = 0.5;
/** The tilt error that GPS would have corrected. It puts the estimate 2 m off in 9 s. */
const COASTING_ERROR_NED_MPS2: Vector3 = [0.04, -0.03, 0];
/** How long GPS and the accelerometer take to pull the tilt toward what they show. */
const TILT_LAG_S = 4;
const GYRO_BIAS_LEARNING_S = 25;

/**
 * Position and velocity from the accelerometer, corrected at fixed gains by GPS and the barometer.
 * It gates, coasts and resets as an autopilot's Kalman filter does. Attitude is the truth, but for
 * the tilt that a biased IMU puts into a real estimate.
 */
export class Estimator {
  readonly ratios: TestRatios = { velocity: 0, position: 0, height: 0, compass: 0 };
  readonly #tuning: EstimatorTuning;
  #attitude: Quaternion;
  #headingRad: number;
  #tiltErrorFrdRad: Vector3 = ZERO;
  #learntGyroBiasRadps: Vector3 = ZERO;
  #pullNedMps: Vector3 = ZERO;
  #ratesFrdRadps: Vector3 = ZERO;
  #positionNedM: Vector3;
  #velocityNedMps: Vector3;
  #biasNedMps2: Vector3 = ZERO;
  #fieldNedGauss: Vector3 | undefined;
  /** Where the vehicle was believed to be when the fix that arrives now was measured. */
  #recent: Motion[] = [];
  #unaidedS = 0;
  #positionUnfusedS = 0;
  #velocityUnfusedS = 0;
  #glitching = false;
  #resets = 0;

  constructor(tuning: EstimatorTuning, truth: Truth) {
    this.#tuning = tuning;
    this.#attitude = truth.attitude;
    this.#headingRad = headingOf(truth.attitude);
    this.#positionNedM = truth.positionNedM;
    this.#velocityNedMps = truth.velocityNedMps;
  }

  get attitude(): Quaternion {
    return this.#attitude;
  }

  get headingRad(): number {
    return this.#headingRad;
  }

  get ratesFrdRadps(): Vector3 {
    return this.#ratesFrdRadps;
  }

  get positionNedM(): Vector3 {
    return this.#positionNedM;
  }

  get velocityNedMps(): Vector3 {
    return this.#velocityNedMps;
  }

  /** How fast GPS is moving the position, over and above the velocity. */
  get pullNedMps(): Vector3 {
    return this.#positionUnfusedS < COASTING_AFTER_S ? this.#pullNedMps : ZERO;
  }

  /** Time since GPS last corrected anything. */
  get unaidedS(): number {
    return this.#unaidedS;
  }

  get positionValid(): boolean {
    return this.#unaidedS < this.#tuning.validForS;
  }

  /** GPS gives a position, and it is being rejected. */
  get glitching(): boolean {
    return this.#glitching;
  }

  get resets(): number {
    return this.#resets;
  }

  /** Per horizontal axis. PX4 reports 0.205 m, 1.3 m after 14 s of rejection, and tens after a minute unaided. */
  get positionSigmaM(): number {
    return 0.205 + 0.077 * this.#positionUnfusedS + 0.006 * this.#unaidedS * this.#unaidedS;
  }

  get velocitySigmaMps(): number {
    return 0.095 + 0.035 * this.#unaidedS;
  }

  step(truth: Truth, readings: Readings): void {
    this.#attitude = this.#tilted(truth.attitude, readings.faults);
    this.#headingRad = headingOf(this.#attitude);
    this.#ratesFrdRadps = readings.gyroFrdRadps;
    this.#predict(readings.accelerometerFrdMps2, truth.onGround);
    this.#fuseHeight(HOME.altitudeMslM - readings.pressureAltitudeMslM);
    this.#testCompass(rotate(this.#attitude, readings.compassFrdGauss));
    if (readings.gps?.fixType === 3) this.#fuseGps(readings.gps);
    else if (readings.gps) this.#glitching = false;
  }

  get #coasting(): boolean {
    return this.#unaidedS > COASTING_AFTER_S;
  }

  #tilted(
    attitude: Quaternion,
    { accelerometerBiasMps2 = ZERO, gyroBiasRadps = ZERO }: SensorFaults,
  ): Quaternion {
    const [forward, right] = scale(accelerometerBiasMps2, 1 / GRAVITY_MPS2);
    const unlearntRadps = subtract(gyroBiasRadps, this.#learntGyroBiasRadps);
    this.#learntGyroBiasRadps = add(
      this.#learntGyroBiasRadps,
      scale(unlearntRadps, STEP_S / GYRO_BIAS_LEARNING_S),
    );
    const [roll, pitch] = scale(unlearntRadps, TILT_LAG_S);
    const gap = subtract([roll - right, pitch + forward, 0], this.#tiltErrorFrdRad);
    this.#tiltErrorFrdRad = add(this.#tiltErrorFrdRad, scale(gap, STEP_S / TILT_LAG_S));
    return length(this.#tiltErrorFrdRad) > 0 ? turn(attitude, this.#tiltErrorFrdRad, 1) : attitude;
  }

  #predict(specificForceFrdMps2: Vector3, onGround: boolean): void {
    const measured = add(rotate(this.#attitude, specificForceFrdMps2), GRAVITY_NED_MPS2);
    const error = this.#coasting && !onGround ? COASTING_ERROR_NED_MPS2 : ZERO;
    const acceleration = add(subtract(measured, this.#biasNedMps2), error);
    this.#velocityNedMps = add(this.#velocityNedMps, scale(acceleration, STEP_S));
    this.#positionNedM = add(this.#positionNedM, scale(this.#velocityNedMps, STEP_S));
    this.#unaidedS += STEP_S;
    this.#positionUnfusedS += STEP_S;
    this.#velocityUnfusedS += STEP_S;
    this.#recent.push({ positionNedM: this.#positionNedM, velocityNedMps: this.#velocityNedMps });
    if (this.#recent.length > GPS_LATENCY_STEPS + 1) this.#recent.shift();
  }

  #fuseHeight(downM: number): void {
    const innovationM = downM - this.#positionNedM[2];
    this.#report('height', Math.abs(innovationM) / HEIGHT_GATE_M, STEP_S);
    const correction: Vector3 = [0, 0, innovationM * STEP_S];
    this.#positionNedM = add(this.#positionNedM, scale(correction, this.#coasting ? 2.1 : 0.3));
    if (!this.#coasting) return;
    // Without GPS velocity the barometer has to steady the climb rate and the bias too.
    this.#velocityNedMps = add(this.#velocityNedMps, scale(correction, 1.5));
    this.#biasNedMps2 = subtract(this.#biasNedMps2, scale(correction, 0.35));
  }

  #testCompass(fieldNedGauss: Vector3): void {
    this.#fieldNedGauss ??= fieldNedGauss;
    this.#report(
      'compass',
      length(subtract(fieldNedGauss, this.#fieldNedGauss)) / COMPASS_GATE_GAUSS,
      STEP_S,
    );
  }

  #fuseGps(fix: GpsFix): void {
    const tuning = this.#tuning;
    if (!this.positionValid || this.#positionUnfusedS > tuning.resetAfterS) {
      this.#resetTo(fix);
      return;
    }
    const [then] = this.#recent;
    if (!then || this.#recent.length <= GPS_LATENCY_STEPS) return;

    const velocityError = subtract(fix.velocityNedMps, then.velocityNedMps);
    const velocityRatio = length(velocityError) / tuning.velocityGateMps;
    this.#report('velocity', velocityRatio, GPS_PERIOD_S);
    if (velocityRatio <= 1) {
      this.#velocityNedMps = add(this.#velocityNedMps, scale(velocityError, VELOCITY_GAIN));
      this.#biasNedMps2 = subtract(this.#biasNedMps2, scale(velocityError, BIAS_GAIN_PER_S));
      this.#unaidedS = 0;
      this.#velocityUnfusedS = 0;
    } else if (this.#velocityUnfusedS > tuning.resetAfterS) {
      // While positions are fused the barometer does not steady the climb rate, which would run away.
      this.#velocityNedMps = [this.#velocityNedMps[0], this.#velocityNedMps[1], fix.velocityNedMps[2]];
      this.#velocityUnfusedS = 0;
    }

    const [northM, eastM] = subtract(fix.positionNedM, then.positionNedM);
    const positionError: Vector3 = [northM, eastM, 0];
    const positionRatio = horizontalLength(positionError) / tuning.positionGateM;
    this.#report('position', positionRatio, GPS_PERIOD_S);
    this.#glitching = positionRatio > 1;
    if (this.#glitching) return;
    this.#pullNedMps = scale(positionError, 1 / tuning.blendS);
    this.#positionNedM = add(this.#positionNedM, scale(this.#pullNedMps, GPS_PERIOD_S));
    this.#unaidedS = 0;
    this.#positionUnfusedS = 0;
  }

  #resetTo(fix: GpsFix): void {
    const [northM, eastM] = add(fix.positionNedM, scale(fix.velocityNedMps, GPS_LATENCY_S));
    this.#positionNedM = [northM, eastM, this.#positionNedM[2]];
    if (this.#coasting) this.#velocityNedMps = fix.velocityNedMps;
    this.#recent = [];
    this.#unaidedS = 0;
    this.#positionUnfusedS = 0;
    this.#glitching = false;
    this.#resets += 1;
    this.ratios.position = 0;
    this.ratios.velocity = 0;
  }

  #report(test: keyof TestRatios, ratio: number, periodS: number): void {
    this.ratios[test] += ((ratio - this.ratios[test]) * periodS) / (this.#tuning.ratioLagS + periodS);
  }
}
