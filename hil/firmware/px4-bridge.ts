import type { Duplex } from 'node:stream';
import { common, type MavLinkData } from 'node-mavlink';
import { degrees } from '../../src/geometry/trigonometry.js';
import { horizontalLength } from '../../src/geometry/vector.js';
import type { GpsFix } from '../../src/sim/physics/gps.js';
import type { ImuReading } from '../../src/sim/physics/imu.js';
import { MOTORS_OFF, type Quadrotor, type Truth } from '../../src/sim/physics/quadrotor.js';
import type { Readings, Sensors } from '../../src/sim/physics/sensors.js';
import { nowS } from '../flight/clock.js';
import { build, degreesE7, type Address } from '../mavlink/messages.js';
import { Peer } from '../mavlink/peer.js';
import { HARNESS, SAMPLE_HZ } from './firmware.js';

/** IMU_INTEG_RATE in px4-rc.simulator. */
const STEP_HZ = 250;
export const SLOW_SENSORS_HZ = 50;
/** HIL_SENSOR_UPDATED_FLAGS. */
const IMU_FIELDS = 0b0_0000_0011_1111;
const ALL_FIELDS = 0b1_1011_1111_1111;
const LOCKSTEP_FLAG = 1n;
/** PX4 skips an answer now and then, and would wait for ever for its clock. */
export const ANSWER_TIMEOUT_S = 0.25;
/** After a stall, time runs fast for at most this much. */
const MAX_CATCH_UP_S = 0.1;

export interface Surroundings {
  readonly quadrotor: Quadrotor;
  readonly sensors: Sensors;
  /** The receiver's channels. Undefined while it is silent. */
  readonly receivedUs: () => readonly number[] | undefined;
  readonly onTruth: (truth: Truth) => void;
}

/**
 * PX4's external-simulator interface: sensors go out, motor commands come back. It waits for each
 * answer if PX4 says that it runs in lockstep, as SITL does. Otherwise it keeps to the wall clock.
 */
export class Px4Bridge {
  /** In lockstep, run as fast as PX4 can. */
  fastForward = true;
  readonly #stream: Duplex;
  readonly #peer: Peer;
  readonly #surroundings: Surroundings;
  #motors = MOTORS_OFF;
  #lockstep = false;
  #awaitingAnswer = false;
  #steps = 0;
  #dueS = nowS();
  #timer: NodeJS.Timeout | undefined;

  constructor(stream: Duplex, vehicle: Address, surroundings: Surroundings) {
    this.#stream = stream;
    this.#surroundings = surroundings;
    this.#peer = new Peer(HARNESS, vehicle, (bytes) => stream.write(bytes));
    this.#peer.on(common.HilActuatorControls, (answer) => this.#takeControls(answer));
    stream.on('data', this.#peer.receive);
    stream.on('error', () => clearTimeout(this.#timer));
    this.#step();
  }

  #takeControls({ controls: [a = 0, b = 0, c = 0, d = 0], flags }: common.HilActuatorControls): void {
    this.#motors = [a, b, c, d];
    this.#lockstep = (BigInt(flags) & LOCKSTEP_FLAG) !== 0n;
    if (this.#awaitingAnswer) this.#schedule();
  }

  #schedule(): void {
    this.#awaitingAnswer = false;
    const unpaced = this.fastForward && this.#lockstep;
    this.#dueS = unpaced ? nowS() : Math.max(this.#dueS + 1 / STEP_HZ, nowS() - MAX_CATCH_UP_S);
    this.#stepIn(this.#dueS - nowS());
  }

  #stepIn(delayS: number): void {
    clearTimeout(this.#timer);
    if (delayS > 0) this.#timer = setTimeout(() => this.#step(), delayS * 1000);
    else this.#step();
  }

  #step(): void {
    const { quadrotor, sensors, receivedUs, onTruth } = this.#surroundings;
    const truth = quadrotor.step(this.#motors, 1 / STEP_HZ);
    const readings = sensors.read(truth);
    const timeUsec = BigInt(++this.#steps * (1e6 / STEP_HZ));
    const slowTurn = this.#steps % (STEP_HZ / SLOW_SENSORS_HZ) === 0;
    const received = slowTurn ? receivedUs() : undefined;
    if (this.#steps % (STEP_HZ / SAMPLE_HZ) === 0) onTruth(truth);

    this.#stream.cork();
    this.#peer.send(hilSensor(timeUsec, readings, readings.imu.meanOver(1 / STEP_HZ), slowTurn));
    if (readings.gps) this.#peer.send(hilGps(readings.gps));
    if (received) this.#peer.send(rcChannels(received));
    this.#stream.uncork();

    this.#awaitingAnswer = this.#lockstep;
    if (this.#lockstep) this.#stepIn(ANSWER_TIMEOUT_S);
    else this.#schedule();
  }
}

/** The compass and the barometer count as new only on a slow turn. */
export function hilSensor(
  timeUsec: bigint,
  readings: Readings,
  imu: ImuReading,
  slowTurn: boolean,
): MavLinkData {
  const fieldsUpdated = slowTurn ? ALL_FIELDS : IMU_FIELDS;
  const [xacc, yacc, zacc] = imu.forceFrdMps2;
  const [xgyro, ygyro, zgyro] = imu.ratesFrdRadps;
  const [xmag, ymag, zmag] = readings.compassFrdGauss;
  const air = {
    absPressure: readings.pressureHpa,
    pressureAlt: readings.pressureAltitudeMslM,
    temperature: 20,
  };
  const vectors = { xacc, yacc, zacc, xgyro, ygyro, zgyro, xmag, ymag, zmag };
  return build(common.HilSensor, { timeUsec, fieldsUpdated, ...vectors, ...air });
}

export function hilGps(fix: GpsFix): MavLinkData {
  const centi = (value: number): number => Math.round(value * 100);
  const [northMps, eastMps, downMps] = fix.velocityNedMps;
  return build(common.HilGps, {
    timeUsec: BigInt(Date.now()) * 1000n,
    fixType: fix.fixType,
    satellitesVisible: fix.satellites,
    lat: degreesE7(fix.latitudeDeg),
    lon: degreesE7(fix.longitudeDeg),
    alt: Math.round(fix.altitudeMslM * 1000),
    eph: centi(fix.horizontalAccuracyM),
    epv: centi(fix.verticalAccuracyM),
    vel: centi(horizontalLength(fix.velocityNedMps)),
    vn: centi(northMps),
    ve: centi(eastMps),
    vd: centi(downMps),
    cog: centi((degrees(Math.atan2(eastMps, northMps)) + 360) % 360),
  });
}

function rcChannels(channelsUs: readonly number[]): MavLinkData {
  const channels = Object.fromEntries(channelsUs.map((pulseUs, index) => [`chan${index + 1}Raw`, pulseUs]));
  return build(common.RcChannels, { ...channels, chancount: channelsUs.length, rssi: 100 });
}
