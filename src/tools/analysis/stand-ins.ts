// Samples that the kernel needs and a log lacks, made from what the log has.
import { radians } from '../../geometry/trigonometry.js';
import { horizontalLength } from '../../geometry/vector.js';
import type { GlobalSample, Place, PositionSample, Sample } from '../../schema/samples.js';
import { Airborne, AIRBORNE_HEIGHT_M } from './airborne.js';
import { withRateOfDescent } from './old-firmware.js';
import type { Survey } from './survey.js';
import type { Warnings } from './warnings.js';

/** WGS 84. */
const EQUATOR_RADIUS_M = 6_378_137;
const NO_RATIOS = { velocity: NaN, position: NaN, height: NaN, compass: NaN };

const IF_MISSING = {
  heartbeat: 'the log never says whether the vehicle is armed; it is taken as armed',
  attitude: 'the log has no attitude, without which the guard never lets an agent proceed',
  landed: `the log has no landed state; airborne means armed and ${AIRBORNE_HEIGHT_M} m from where it stood`,
  estimator: "the log has no estimator status; the estimate's validity and test ratios are not checked",
} as const;

export function warnOfMissing(survey: Survey, warnings: Warnings): void {
  for (const type of ['heartbeat', 'attitude', 'landed', 'estimator'] as const) {
    if (!survey.has(type)) warnings.add(IF_MISSING[type]);
  }
  if (survey.hasLoosePosition) {
    warnings.add(
      'position and velocity here are not of one moment, so they are not checked against each other',
    );
  }
  if (survey.has('position')) return;
  warnings.add(
    survey.has('global')
      ? 'the log has no local position; it is derived from the global one'
      : 'the log has no position, without which the guard never lets an agent proceed',
  );
}

/** Good for one boot of the autopilot. */
export class StandIns {
  readonly #survey: Survey;
  #origin: Place | undefined;
  #armed = false;
  readonly #airborne = new Airborne();
  #resets = 0;

  constructor(survey: Survey) {
    this.#survey = survey;
  }

  /** Until the log says otherwise the vehicle is on the ground, where nothing is an intervention. */
  atBoot(): Sample[] {
    const landed: Sample = { type: 'landed', state: 'on_ground' };
    if (this.#survey.has('heartbeat')) return [landed];
    this.#armed = true;
    this.#airborne.takeHeartbeat(true);
    return [landed, { type: 'heartbeat', armed: true, failsafe: false, mode: NaN }];
  }

  /** The sample, and those that stand on it. */
  around(logged: Sample): Sample[] {
    const sample =
      logged.type === 'global' && this.#survey.isOldFirmware ? withRateOfDescent(logged) : logged;
    const lacks = (type: Sample['type']) => !this.#survey.has(type);
    const samples = [sample];
    if (sample.type === 'heartbeat') {
      this.#armed = sample.armed;
      this.#airborne.takeHeartbeat(sample.armed, sample.standby);
    } else if (sample.type === 'attitude' && lacks('estimator')) {
      samples.push({ type: 'estimator', valid: true, ratios: NO_RATIOS });
    } else if (sample.type === 'global') {
      if (lacks('position')) samples.push(...this.#localPosition(sample));
      if (lacks('landed')) samples.push(this.#landedAt(sample.altitudeAboveHomeM, sample));
    } else if (sample.type === 'position' && lacks('landed') && lacks('global')) {
      samples.push(this.#landedAt(-sample.positionNedM[2], sample));
    }
    return samples;
  }

  #landedAt(heightM: number, { bootS, velocityNedMps }: GlobalSample | PositionSample): Sample {
    const flies = this.#airborne.isAirborne({ heightM, speedMps: horizontalLength(velocityNedMps), bootS });
    return { type: 'landed', state: flies ? 'in_air' : 'on_ground' };
  }

  #localPosition(global: GlobalSample): Sample[] {
    // What an autopilot sends before its first fix.
    if (global.latitudeDeg === 0 && global.longitudeDeg === 0) return [];
    if (!this.#armed) this.#origin = global;
    const origin = (this.#origin ??= global);
    const eastDeg = ((global.longitudeDeg - origin.longitudeDeg + 540) % 360) - 180;
    const positionNedM = [
      radians(global.latitudeDeg - origin.latitudeDeg) * EQUATOR_RADIUS_M,
      radians(eastDeg) * EQUATOR_RADIUS_M * Math.cos(radians(origin.latitudeDeg)),
      -global.altitudeAboveHomeM,
    ] as const;
    const { bootS, velocityNedMps } = global;
    if (!this.#survey.hasLoosePosition) return [{ type: 'position', bootS, positionNedM, velocityNedMps }];
    // Announced as a reset, a position is not compared with the one before.
    const quality = { resetCount: this.#resets++, positionStdM: 0, velocityStdMps: 0 };
    return [{ type: 'position', bootS, positionNedM, velocityNedMps, quality }];
  }
}
