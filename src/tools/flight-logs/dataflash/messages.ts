// DataFlash records as samples, with the values that ArduCopter's MAVLink streams would have sent for them.
import { fromEuler } from '../../../geometry/quaternion.js';
import { radians } from '../../../geometry/trigonometry.js';
import type { Vector3 } from '../../../geometry/vector.js';
import { ardupilotWiring, isWiringParameter, motorsIn } from '../../../kernel/mavlink/motors.js';
import type { Place, Sample } from '../../../schema/samples.js';
import type { Row } from '../row.js';
import type { Airframe } from './airframe.js';
import { Estimator, ESTIMATOR_RECORDS } from './estimator.js';
import { FlightState } from './flight-state.js';
import type { DataflashRow } from './layout.js';
import { WITNESS_READERS } from './witnesses.js';

const FIX_3D = 3;

/** The names that each output has had. */
const OUTPUT_FIELDS = Array.from({ length: 14 }, (_, index) =>
  ['C', 'Ch', 'Chan', 'Mot'].map((name) => `${name}${index + 1}`),
);
/** Up to Copter 3.1, and since. */
const TARGET_FIELDS = [
  ['RollIn', 'DesRoll'],
  ['PitchIn', 'DesPitch'],
  ['NavYaw', 'DesYaw'],
];
const ATTITUDE_FIELDS = [['Roll'], ['Pitch'], ['Yaw']];

type Reader = (row: DataflashRow, bootS: number) => Sample[];

const isFirstInstance = (row: Row) => (row.find('I') ?? 0) === 0;

function placeIn(row: Row): Place {
  return { latitudeDeg: row.get('Lat'), longitudeDeg: row.get('Lng'), altitudeAmslM: row.get('Alt') };
}

function attitudeIn(row: Row, fields: string[][]) {
  const [roll = NaN, pitch = NaN, yaw = NaN] = fields.map((names) => radians(row.get(...names)));
  return Number.isFinite(roll + pitch + yaw) ? fromEuler(roll, pitch, yaw) : undefined;
}

function barometer(row: Row, bootS: number): Sample[] {
  return isFirstInstance(row) ? [{ type: 'barometer', bootS, pressureHpa: row.get('Press') / 100 }] : [];
}

function imu(row: Row, bootS: number): Sample[] {
  const axes = (name: string) => [row.get(`${name}X`), row.get(`${name}Y`), row.get(`${name}Z`)] as const;
  return isFirstInstance(row)
    ? [{ type: 'imu', bootS, ratesFrdRadps: axes('Gyr'), forceFrdMps2: axes('Acc') }]
    : [];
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
  readonly #airframe: Airframe;
  readonly #wiring: Partial<Record<string, number>> = {};
  readonly #accuracyM: Partial<Record<number, number>> = {};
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
    ['GPS', (row, bootS) => this.#gps(row, bootS, row.find('I') ?? 0)],
    ['GPS2', (row, bootS) => this.#gps(row, bootS, 1)],
    ['GPA', noting((row) => (this.#accuracyM[row.find('I') ?? 0] = row.find('HAcc')))],
    ['GPA2', noting((row) => (this.#accuracyM[1] = row.find('HAcc')))],
    ['MOT', (row) => this.#motors(row)],
    ...WITNESS_READERS,
    ['RCOU', (row) => this.#motors(row)],
    ['BARO', barometer],
    ['IMU', imu],
    ...ESTIMATOR_RECORDS.map((name): [string, Reader] => [
      name,
      (row, bootS) => this.#estimator.samplesIn(name, row, bootS),
    ]),
  ]);

  constructor(airframe: Airframe) {
    this.#airframe = airframe;
  }

  reads(name: string): boolean {
    return this.#readers.has(name);
  }

  samplesIn(name: string, row: DataflashRow, bootS: number): Sample[] {
    return this.#readers.get(name)?.(row, bootS) ?? [];
  }

  #takeParameter(name: string, value: number): void {
    if (name === 'AHRS_EKF_TYPE') this.#estimator.takeType(value);
    if (isWiringParameter(name)) this.#wiring[name] = value;
  }

  #takeControl(row: Row): void {
    this.#throttle = row.find('ThO') ?? row.get('ThrOut') / 1000;
    const climbCmps = row.find('CRt') ?? row.find('CRate');
    this.#climbMps = climbCmps === undefined ? undefined : climbCmps / 100;
    this.#state.takeThrottle(this.#throttle, row.get('Alt', 'BarAlt'));
  }

  #attitude(row: Row, bootS: number): Sample[] {
    const samples = this.#state.samplesAt(bootS);
    const [attitude, target] = [attitudeIn(row, ATTITUDE_FIELDS), attitudeIn(row, TARGET_FIELDS)];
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

  /** A third is the blend of the two. */
  #gps(row: Row, bootS: number, receiver: number): Sample[] {
    if (receiver > 1) return [];
    const [speedMps, courseRad] = [row.get('Spd'), radians(row.get('GCrs'))];
    const velocityNeMps = [speedMps * Math.cos(courseRad), speedMps * Math.sin(courseRad)] as const;
    const [fixType, accuracyM] = [row.get('Status'), this.#accuracyM[receiver]];
    const hasFix = fixType >= FIX_3D;
    const gps: Sample = { type: 'gps', receiver, hasFix, fixType, accuracyM, ...placeIn(row), velocityNeMps };
    if (receiver > 0) return [gps];
    this.#gpsVelocityNedMps = [...velocityNeMps, -(this.#climbMps ?? -(row.find('VZ') ?? 0))];
    // Firmware with no filter to log put its estimated height beside the fix, and has no other position.
    const isOnlyPosition = hasFix && !this.#estimator.position && row.find('RelAlt') !== undefined;
    return isOnlyPosition ? [gps, ...this.#global(row, bootS)] : [gps];
  }

  #motors(row: Row): Sample[] {
    const values = OUTPUT_FIELDS.map((names) => row.get(...names) || 0);
    const setting = { parameters: this.#wiring, rotors: this.#airframe.rotors, seen: { least: Infinity } };
    const motors = motorsIn(ardupilotWiring, { type: 'outputs', port: 0, values }, setting);
    return motors ? [motors] : [];
  }
}
