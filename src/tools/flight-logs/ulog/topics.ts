// uORB topics as samples, with the values that PX4's MAVLink streams would have sent for them.
import { fromEuler, type Quaternion } from '../../../geometry/quaternion.js';
import { isValidSolution } from '../../../kernel/mavlink/estimator-flags.js';
import type { PositionSample, Sample } from '../../../schema/samples.js';
import type { Row } from '../row.js';
import { Motors } from './motors.js';
import { battery, flow, interference, range, vibration, vision } from './witnesses.js';

/** These tell of changes, so that none of their messages may be missed. */
export const STATE_TOPICS = new Set([
  'vehicle_status',
  'vehicle_land_detected',
  'home_position',
  'estimator_selector_status',
]);

const ARMED = 2;
const FIX_3D = 3;
/** ODOMETRY's counter is the sum of these. */
const RESET_COUNTERS = ['xy', 'z', 'vxy', 'vz', 'heading'].map((state) => `${state}_reset_counter`);

/** HEARTBEAT's main mode and sub-mode by `nav_state`: px4_custom_mode.h. */
const MODES: Partial<Record<number, [main: number, sub?: number]>> = {
  0: [1],
  1: [2],
  2: [3],
  3: [4, 4],
  4: [4, 3],
  5: [4, 5],
  10: [5],
  12: [4, 6],
  14: [6],
  15: [7],
  17: [4, 2],
  18: [4, 6],
  19: [4, 8],
  20: [4, 9],
  21: [3, 1],
};

function quaternion(row: Row, name: string): Quaternion | undefined {
  const q = [
    row.get(`${name}[0]`),
    row.get(`${name}[1]`),
    row.get(`${name}[2]`),
    row.get(`${name}[3]`),
  ] as const;
  return Math.abs(Math.hypot(...q) - 1) < 0.1 ? q : undefined;
}

const bootS = (row: Row) => row.get('timestamp') / 1e6;

function heartbeat(row: Row): Sample[] {
  const [main, sub = 0] = MODES[row.get('nav_state')] ?? [0];
  const [armed, failsafe] = [row.get('arming_state') === ARMED, row.get('failsafe') === 1];
  return [{ type: 'heartbeat', armed, failsafe, mode: (main << 16) | (sub << 24) }];
}

function attitude(row: Row): Sample[] {
  const q = quaternion(row, 'q');
  return q ? [{ type: 'attitude', bootS: bootS(row), attitude: q }] : [];
}

function attitudeTarget(row: Row): Sample[] {
  const q =
    quaternion(row, 'q_d') ?? fromEuler(row.get('roll_body'), row.get('pitch_body'), row.get('yaw_body'));
  const thrust = Math.abs(row.get('thrust_body[2]', 'thrust'));
  return Number.isFinite(q[0]) ? [{ type: 'attitude_target', attitude: q, thrust }] : [];
}

/** Before PX4 1.14 the place was in whole units. */
function gps(row: Row, receiver: number): Sample[] {
  if (receiver > 1) return [];
  const hasVelocity = row.find('vel_ned_valid') !== 0;
  return [
    {
      type: 'gps',
      receiver,
      hasFix: row.get('fix_type') >= FIX_3D,
      fixType: row.get('fix_type'),
      accuracyM: row.find('eph'),
      latitudeDeg: row.find('latitude_deg') ?? row.get('lat') / 1e7,
      longitudeDeg: row.find('longitude_deg') ?? row.get('lon') / 1e7,
      altitudeAmslM: row.find('altitude_msl_m') ?? row.get('alt') / 1e3,
      velocityNeMps: hasVelocity ? [row.get('vel_n_m_s'), row.get('vel_e_m_s')] : [NaN, NaN],
    },
    ...interference(row),
  ];
}

function barometer(row: Row): Sample[] {
  const pressure = row.get('baro_pressure_pa', 'pressure');
  // sensor_baro went from hectopascals to pascals.
  return [{ type: 'barometer', bootS: bootS(row), pressureHpa: pressure > 2000 ? pressure / 100 : pressure }];
}

function imu(row: Row): Sample[] {
  const axes = (name: string) =>
    [row.get(`${name}[0]`), row.get(`${name}[1]`), row.get(`${name}[2]`)] as const;
  return [
    {
      type: 'imu',
      bootS: bootS(row),
      ratesFrdRadps: axes('gyro_rad'),
      forceFrdMps2: axes('accelerometer_m_s2'),
    },
  ];
}

/** `eph` and `evh` are over both horizontal axes, and ODOMETRY's sigma is that of one. */
function worstStd(row: Row, horizontal: string, vertical: string): number {
  return Math.max((row.find(horizontal) ?? 0) / Math.SQRT2, row.find(vertical) ?? 0);
}

type Reader = (row: Row, instance: number) => Sample[];

const firstOnly =
  (read: (row: Row) => Sample[]): Reader =>
  (row, instance) =>
    instance === 0 ? read(row) : [];

export class Topics {
  readonly #motors = new Motors();
  readonly #seen = new Set<string>();
  #primaryEstimator = 0;
  #position: PositionSample | undefined;
  #positionIsValid = true;
  #homeAmslM: number | undefined;
  #isAirborne = false;

  readonly #readers = new Map<string, Reader>(
    Object.entries({
      vehicle_status: firstOnly(heartbeat),
      vehicle_land_detected: firstOnly((row) => this.#landed(row)),
      vehicle_attitude: firstOnly(attitude),
      vehicle_attitude_setpoint: firstOnly(attitudeTarget),
      vehicle_local_position: firstOnly((row) => this.#localPosition(row)),
      vehicle_global_position: firstOnly((row) => this.#globalPosition(row)),
      home_position: firstOnly((row) => this.#noteHome(row)),
      battery_status: firstOnly(battery),
      estimator_selector_status: firstOnly((row) => this.#notePrimary(row)),
      estimator_status: (row, instance) => (instance === this.#primaryEstimator ? this.#estimator(row) : []),
      // Before PX4 1.12 each receiver had an instance of the first. Since, it is the fix in use.
      vehicle_gps_position: gps,
      sensor_gps: this.#without('vehicle_gps_position', gps),
      distance_sensor: range,
      vehicle_optical_flow: firstOnly(flow),
      vehicle_visual_odometry: firstOnly(vision),
      vehicle_imu_status: firstOnly(vibration),
      vehicle_air_data: firstOnly(barometer),
      sensor_baro: this.#without('vehicle_air_data', firstOnly(barometer)),
      actuator_motors: firstOnly((row) => this.#motors.fromControls(row)),
      actuator_outputs: this.#without('actuator_motors', (row, instance) =>
        this.#motors.fromOutputs(row, instance, this.#isAirborne),
      ),
    } satisfies Record<string, Reader>),
  );

  constructor(readsImu: boolean) {
    if (readsImu) this.#readers.set('sensor_combined', imu);
  }

  takeRotors(rotors: number): void {
    this.#motors.rotors = rotors;
  }

  reads(topic: string): boolean {
    return this.#readers.has(topic);
  }

  samplesIn(topic: string, instance: number, row: Row): Sample[] {
    const read = this.#readers.get(topic);
    if (read) this.#seen.add(topic);
    return read?.(row, instance) ?? [];
  }

  /** For a topic that only stands in for a better one. */
  #without(better: string, read: Reader): Reader {
    return (row, instance) => (this.#seen.has(better) ? [] : read(row, instance));
  }

  #landed(row: Row): Sample[] {
    this.#isAirborne = row.get('landed') === 0;
    return [{ type: 'landed', state: this.#isAirborne ? 'in_air' : 'on_ground' }];
  }

  #localPosition(row: Row): Sample[] {
    this.#positionIsValid = row.find('xy_valid') !== 0;
    this.#position = {
      type: 'position',
      bootS: bootS(row),
      positionNedM: [row.get('x'), row.get('y'), row.get('z')],
      velocityNedMps: [row.get('vx'), row.get('vy'), row.get('vz')],
      quality: {
        resetCount: RESET_COUNTERS.reduce((sum, field) => sum + (row.find(field) ?? 0), 0) % 256,
        positionStdM: worstStd(row, 'eph', 'epv'),
        velocityStdMps: worstStd(row, 'evh', 'evv'),
      },
    };
    // With no estimator status to say so, a position that is not valid is no position.
    return this.#positionIsValid || this.#seen.has('estimator_status') ? [this.#position] : [];
  }

  #globalPosition(row: Row): Sample[] {
    const position = this.#position;
    if (!position || row.find('lat_lon_valid') === 0) return [];
    const altitudeAmslM = row.get('alt');
    const altitudeAboveHomeM =
      this.#homeAmslM === undefined ? -position.positionNedM[2] : altitudeAmslM - this.#homeAmslM;
    const [latitudeDeg, longitudeDeg] = [row.get('lat'), row.get('lon')];
    if (!Number.isFinite(latitudeDeg + longitudeDeg + altitudeAmslM + altitudeAboveHomeM)) return [];
    const { velocityNedMps } = position;
    const place = { latitudeDeg, longitudeDeg, altitudeAmslM };
    return [{ type: 'global', bootS: bootS(row), ...place, altitudeAboveHomeM, velocityNedMps }];
  }

  #noteHome(row: Row): Sample[] {
    this.#homeAmslM = row.find('valid_alt') === 0 ? undefined : row.find('alt');
    return [];
  }

  #notePrimary(row: Row): Sample[] {
    this.#primaryEstimator = row.find('primary_instance') ?? 0;
    return [];
  }

  /** ESTIMATOR_STATUS carries these same fields unchanged. */
  #estimator(row: Row): Sample[] {
    const flags = row.find('solution_status_flags');
    const ratios = {
      velocity: row.get('vel_test_ratio'),
      position: row.get('pos_test_ratio'),
      height: row.get('hgt_test_ratio'),
      compass: row.get('hdg_test_ratio', 'mag_test_ratio'),
    };
    const valid = this.#positionIsValid && (flags === undefined || isValidSolution(flags));
    return [{ type: 'estimator', valid, ratios }];
  }
}
