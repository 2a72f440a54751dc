import { headingOf, tiltOf } from '../../src/geometry/quaternion.js';
import { degrees, radians, wrapAngle } from '../../src/geometry/trigonometry.js';
import { horizontalLength, subtract, type Vector3 } from '../../src/geometry/vector.js';
import type { Truth } from '../../src/sim/physics/quadrotor.js';
import { SAMPLE_HZ, type Mode } from '../firmware/firmware.js';
import { nowS } from './clock.js';
import type { Timeline } from './timeline.js';

export interface Sample {
  readonly timeS: number;
  readonly positionNedM: Vector3;
  readonly heightM: number;
  readonly speedMps: number;
  readonly climbMps: number;
  readonly headingDeg: number;
  readonly tiltDeg: number;
  readonly yawRateDegps: number;
}

export interface Status {
  readonly timeS: number;
  readonly mode: Mode;
  readonly armed: boolean;
  readonly failsafe: boolean;
}

const COLUMNS = [
  'timeS',
  'heightM',
  'speedMps',
  'climbMps',
  'headingDeg',
  'tiltDeg',
  'yawRateDegps',
] as const;

export const distanceM = (a: Sample, b: Sample): number =>
  horizontalLength(subtract(a.positionNedM, b.positionNedM));
export const turnDeg = (a: Sample, b: Sample): number =>
  Math.abs(degrees(wrapAngle(radians(a.headingDeg - b.headingDeg))));

/** What the vehicle really did: the simulator's truth, and the autopilot's mode from a link of our own. */
export class Track {
  readonly #samples: Sample[] = [];
  readonly #statuses: Status[] = [];
  readonly #timeline: Timeline;

  constructor(timeline: Timeline) {
    this.#timeline = timeline;
  }

  addTruth(truth: Pick<Truth, 'positionNedM' | 'velocityNedMps' | 'attitude' | 'ratesFrdRadps'>): void {
    this.#samples.push({
      timeS: nowS(),
      positionNedM: truth.positionNedM,
      heightM: -truth.positionNedM[2],
      speedMps: horizontalLength(truth.velocityNedMps),
      climbMps: -truth.velocityNedMps[2],
      headingDeg: degrees(headingOf(truth.attitude)),
      tiltDeg: degrees(tiltOf(truth.attitude)),
      yawRateDegps: degrees(truth.ratesFrdRadps[2]),
    });
  }

  addStatus({ mode, armed, failsafe }: Omit<Status, 'timeS'>): void {
    const last = this.#statuses.at(-1);
    if (last?.mode === mode && last.armed === armed && last.failsafe === failsafe) return;
    this.#statuses.push({ timeS: nowS(), mode, armed, failsafe });
    this.#timeline.note('vehicle', `${mode}, ${armed ? 'armed' : 'disarmed'}${failsafe ? ', failsafe' : ''}`);
  }

  get now(): Sample & Omit<Status, 'timeS'> {
    return { ...inForce(this.#statuses, Infinity), ...inForce(this.#samples, Infinity) };
  }

  at(timeS: number): Sample {
    return inForce(this.#samples, timeS);
  }

  samples(fromS: number, toS = Infinity): Sample[] {
    return this.#samples.filter(({ timeS }) => timeS >= fromS && timeS <= toS);
  }

  /** The largest value in a stretch of time. NaN, which passes no check, if nothing was sampled. */
  peak(measure: (sample: Sample) => number, fromS: number, toS = Infinity): number {
    const values = this.samples(fromS, toS).map(measure);
    return values.length > 0 ? Math.max(...values) : NaN;
  }

  /** The status at `fromS`, and each one after it. */
  statuses(fromS: number, toS = Infinity): Status[] {
    const later = this.#statuses.filter(({ timeS }) => timeS > fromS && timeS <= toS);
    return [inForce(this.#statuses, fromS), ...later];
  }

  /** The modes that the armed vehicle went through, in order. */
  modes(fromS: number, toS = Infinity): Mode[] {
    const modes = this.statuses(fromS, toS).flatMap(({ mode, armed }) => (armed ? [mode] : []));
    return modes.filter((mode, index) => mode !== modes[index - 1]);
  }

  /** Simulated seconds per second of the wall clock, since samples come at a fixed simulated rate. */
  pace(fromS: number): number {
    return this.samples(fromS).length / SAMPLE_HZ / (nowS() - fromS);
  }

  toCsv(): string {
    const rows = this.#samples.map((sample) =>
      [...COLUMNS.map((name) => sample[name]), ...sample.positionNedM.slice(0, 2)].map((value) =>
        value.toFixed(2),
      ),
    );
    return [[...COLUMNS, 'northM', 'eastM'], ...rows].map((row) => `${row.join(',')}\n`).join('');
  }
}

function inForce<T extends { timeS: number }>(entries: readonly T[], timeS: number): T {
  const entry = entries.findLast((candidate) => candidate.timeS <= timeS);
  if (!entry) throw new Error('the simulator has reported nothing yet');
  return entry;
}
