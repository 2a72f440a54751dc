// DataFlash records as samples, with the values that ArduCopter's MAVLink streams would have sent for them.
import { fromEuler } from '../../../geometry/quaternion.js';
import { radians } from '../../../geometry/trigonometry.js';
import type { Vector3 } from '../../../geometry/vector.js';
import type { Place, Sample } from '../../../schema/samples.js';
import type { Row } from '../row.js';
import { Estimator, ESTIMATOR_RECORDS } from './estimator.js';
import { FlightState } from './flight-state.js';
import type { DataflashRow } from './layout.js';

const FIX_3D = 3;
const MOTORS = [1, 2, 3, 4, 5, 6, 7, 8];
/** SERVOn_FUNCTION of motor 1; the next seven follow. */
const FIRST_MOTOR_FUNCTION = 33;

/** The names that RCOU has had for each output. */
const OUTPUT_FIELDS = Array.from({ length: 15 }, (_, output) => [
  `C${output}`,
  `Ch${output}`,
  `Chan${output}`,
]);

type Reader = (row: DataflashRow, bootS: number) => Sample[];

const isFirstInstance = (row: Row) => (row.find('I') ?? 0) === 0;

function placeIn(row: Row): Place {
  return { latitudeDeg: row.get('Lat'), longitudeDeg: row.get('Lng'), altitudeAmslM: row.get('Alt') };
}

function attitudeIn(row: Row, prefix: string) {
  const angle = (axis: string) => radians(row.get(prefix + axis));
  const [roll, pitch, yaw] = [angle('Roll'), angle('Pitch'), angle('Yaw')];
  return Number.isFinite(roll + pitch + yaw) ? fromEuler(roll, pitch, yaw) : undefined;
}

function barometer(row: Row, bootS: number): Sample[] {
  return isFirstInstance(row) ? [{ type: 'barometer', bootS, pressureHpa: row.get('Press') / 100 }] : [];
}

/** For a record that only changes what is remembered. */
const noting =
  (note: (row: DataflashRow) => void): Reader =>
  (row) => {
    note(row);
    return [];
  };

export class Messages {
  readonly #state = new FlightState();
  readonly #estimator = new Estimator();
  /** The output that drives each motor, where parameters say. */
  readonly #outputOfMotor = new Map<number, number>();
  #throttle = NaN;
  #climbMps: number | undefined;
  #gpsVelocityNedMps: Vector3 | undefined;

  readonly #readers = new Map<string, Reader>([
    ['PARM', noting((row) => this.#takeParameter(row.text('Name'), row.get('Value')))],
    ['EV', noting((row) => this.#state.takeEvent(row))],
    ['ARM', noting((row) => this.#state.takeArming(row.get('ArmState') === 1))],
    ['MODE', noting((row) => this.#state.takeMode(row))],
    ['CTUN', noting((row) => this.#takeControl(row))],
    ['ATT', (row, bootS) => this.#attitude(row, bootS)],
    ['POS', (row, bootS) => this.#global(row, bootS)],
    ['GPS', (row, bootS) => (isFirstInstance(row) ? this.#gps(row, bootS) : [])],
    ['RCOU', (row) => this.#motors(row)],
    ['BARO', barometer],
    ...ESTIMATOR_RECORDS.map((name): [string, Reader] => [
      name,
      (row, bootS) => this.#estimator.samplesIn(name, row, bootS),
    ]),
  ]);

  reads(name: string): boolean {
    return this.#readers.has(name);
  }

  samplesIn(name: string, row: DataflashRow, bootS: number): Sample[] {
    return this.#readers.get(name)?.(row, bootS) ?? [];
  }

  #takeParameter(name: string, value: number): void {
    if (name === 'AHRS_EKF_TYPE') this.#estimator.takeType(value);
    const output = /^SERVO(\d+)_FUNCTION$/.exec(name)?.[1];
    const motor = value - FIRST_MOTOR_FUNCTION + 1;
    if (output !== undefined && MOTORS.includes(motor)) this.#outputOfMotor.set(motor, Number(output));
  }

  #takeControl(row: Row): void {
    this.#throttle = row.find('ThO') ?? row.get('ThrOut') / 1000;
    const climbCmps = row.find('CRt') ?? row.find('CRate');
    this.#climbMps = climbCmps === undefined ? undefined : climbCmps / 100;
    this.#state.takeThrottle(this.#throttle, row.get('Alt'));
  }

  #attitude(row: Row, bootS: number): Sample[] {
    const samples = this.#state.samplesAt(bootS);
    const [attitude, target] = [attitudeIn(row, ''), attitudeIn(row, 'Des')];
    if (attitude) samples.push({ type: 'attitude', bootS, attitude });
    if (target) samples.push({ type: 'attitude_target', attitude: target, thrust: this.#throttle });
    return samples;
  }

  #global(row: Row, bootS: number): Sample[] {
    const velocityNedMps = this.#estimator.position?.velocityNedMps ?? this.#gpsVelocityNedMps;
    const [place, altitudeAboveHomeM] = [placeIn(row), row.get('RelHomeAlt', 'RelAlt')];
    if (!velocityNedMps || !Number.isFinite(place.altitudeAmslM + altitudeAboveHomeM)) return [];
    return [{ type: 'global', bootS, ...place, altitudeAboveHomeM, velocityNedMps }];
  }

  #gps(row: Row, bootS: number): Sample[] {
    const [speedMps, courseRad] = [row.get('Spd'), radians(row.get('GCrs'))];
    const velocityNeMps = [speedMps * Math.cos(courseRad), speedMps * Math.sin(courseRad)] as const;
    this.#gpsVelocityNedMps = [...velocityNeMps, -(this.#climbMps ?? -(row.find('VZ') ?? 0))];
    const hasFix = row.get('Status') >= FIX_3D;
    const gps: Sample = { type: 'gps', hasFix, ...placeIn(row), velocityNeMps };
    // Firmware with no filter to log put its estimated height beside the fix, and has no other position.
    const isOnlyPosition = hasFix && !this.#estimator.position && row.find('RelAlt') !== undefined;
    return isOnlyPosition ? [gps, ...this.#global(row, bootS)] : [gps];
  }

  #motors(row: Row): Sample[] {
    const outputsUs = MOTORS.map((motor) => {
      const output = this.#outputOfMotor.size > 0 ? this.#outputOfMotor.get(motor) : motor;
      return output === undefined ? 0 : row.get(...(OUTPUT_FIELDS[output] ?? [])) || 0;
    });
    return [{ type: 'motors', outputsUs }];
  }
}
