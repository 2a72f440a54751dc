import type { Socket as UdpSocket } from 'node:dgram';
import type { Socket } from 'node:net';
import { setImmediate as nextPoll } from 'node:timers/promises';
import { common, type MavLinkData } from 'node-mavlink';
import { clamp, ZERO, type Vector3 } from '../../src/geometry/vector.js';
import { Splitter } from '../../src/kernel/mavlink/splitter.js';
import { HOME } from '../../src/sim/physics/geodesy.js';
import { GPS_LATENCY_S, type GpsFix } from '../../src/sim/physics/gps.js';
import { MOTORS_OFF, type Truth } from '../../src/sim/physics/quadrotor.js';
import type { Readings } from '../../src/sim/physics/sensors.js';
import { spawnArduCopter } from '../firmware/ardupilot.js';
import { BOOT_TIMEOUT_S, HARNESS, type Installation } from '../firmware/firmware.js';
import type { Stop } from '../firmware/spawn.js';
import { build, degreesE7, setParameter } from '../mavlink/messages.js';
import { bindUdp, LOOPBACK } from '../mavlink/peer.js';
import { SLICE_S, type Aircraft, type Conditions, type Faults } from './aircraft.js';
import { Turn } from './turn.js';
import { accept, framesFrom } from './wire.js';
import { World } from './world.js';

/** Where its JSON backend sends the servos, in SIM_JSON.h. */
const PHYSICS_PORT = 9002;
const LINK_PORT = 5760;
const STEP_HZ = 100;
const PWM_OFFSET = 8;
/** MOT_SPIN_MIN, MOT_SPIN_MAX and MOT_THST_EXPO: the propellers that its defaults expect. */
const [SPIN_MIN_US, SPIN_MAX_US, THRUST_EXPO] = [1150, 1950, 0.65];
/** SIM_MAG1_OFS, which the simulated compass subtracts and its calibration adds back. */
const COMPASS_OFFSETS_MGAUSS: Vector3 = [5, 13, -18];
const GPS_WEEK = 2400;

const PARAMETERS = {
  SIM_RATE_HZ: STEP_HZ,
  SCHED_LOOP_RATE: STEP_HZ,
  // Barometer, compass and GPS. The IMU's check wants a gyro 1.8 times as fast as the main loop.
  ARMING_CHECK: 2 | 4 | 8,
  SIM_IMU_COUNT: 1,
  EK3_IMU_MASK: 1,
  SIM_BARO_COUNT: 1,
  SIM_BARO_RND: 0,
  SIM_MAG_RND: 5,
  SIM_MAG2_DEVID: 0,
  SIM_MAG3_DEVID: 0,
  SIM_MAG4_DEVID: 0,
  SIM_MAG5_DEVID: 0,
  SIM_MAG6_DEVID: 0,
  // The receiver is GPS_INPUT, so that it can be spoofed and frozen.
  GPS1_TYPE: 14,
  GPS1_DELAY_MS: GPS_LATENCY_S * 1000,
  BATT_MONITOR: 0,
  MOT_BAT_VOLT_MIN: 0,
  MOT_BAT_VOLT_MAX: 0,
  MAV1_OPTIONS: 0,
  SCR_ENABLE: 0,
};

/** ArduCopter's JSON backend sends its servos, and then waits for the next state of the physics. */
export class LockstepArduCopter implements Aircraft {
  readonly autopilot = 'ardupilot';
  readonly readyS = 47;
  readonly #world: World;
  readonly #physics: UdpSocket = bindUdp(PHYSICS_PORT);
  readonly #step = new Turn(BOOT_TIMEOUT_S);
  readonly #frame = framesFrom(HARNESS);
  readonly #stopFirmware: Stop;
  #link: Socket | undefined;
  #motors = MOTORS_OFF;
  #steps = 0;
  #servosCount = -1;
  #firmwarePort = 0;
  #heard: Uint8Array[] = [];

  static async boot(installation: Installation, conditions: Conditions): Promise<Aircraft> {
    const copter = new LockstepArduCopter(installation, conditions);
    await copter.#awaitServos();
    copter.#physics.connect(copter.#firmwarePort, LOOPBACK);
    await nextPoll();
    return copter;
  }

  private constructor(installation: Installation, conditions: Conditions) {
    this.#world = new World(conditions);
    this.#physics.on('message', (packet, { port }) => this.#takeServos(packet, port));
    void accept(LINK_PORT).then((link) => {
      const splitter = new Splitter();
      this.#link = link.on('data', (chunk) => this.#heard.push(...splitter.push(chunk)));
    });
    this.#stopFirmware = spawnArduCopter(
      installation,
      { ...PARAMETERS, MOT_THST_HOVER: this.#world.hoverThrust, ...conditions.parameters },
      [
        `--model=JSON:${LOOPBACK}`,
        `--serial0=tcpclient:${LOOPBACK}:${LINK_PORT}`,
        ...[1, 2, 3, 4, 5, 6, 7, 8].map((port) => `--serial${port}=none:`),
      ],
    );
  }

  get truth(): Truth {
    return this.#world.truth;
  }

  async advance(): Promise<Uint8Array[]> {
    for (let step = 0; step < SLICE_S * STEP_HZ; step++) {
      const readings = this.#world.step(this.#motors, 1 / STEP_HZ);
      const timeS = ++this.#steps / STEP_HZ;
      for (const [gpsId, fix] of this.#world.fixesIn(readings).entries())
        this.receive(this.#frame(Object.assign(gpsInput(fix, timeS), { gpsId })));
      this.#physics.send(stateJson(timeS, this.truth, readings, this.#world.rangeM));
      await this.#awaitServos();
    }
    await nextPoll();
    return this.#heard.splice(0);
  }

  receive(frame: Uint8Array): void {
    this.#link?.write(frame);
  }

  /** The backend takes no compass reading, so a bias goes in through the simulated compass's offsets. */
  setFaults(faults: Faults): void {
    const [before, after] = [this.#world.faults.compassBiasGauss ?? ZERO, faults.compassBiasGauss ?? ZERO];
    this.#world.faults = faults;
    for (const axis of [0, 1, 2] as const) {
      if (before[axis] === after[axis]) continue;
      const offset = COMPASS_OFFSETS_MGAUSS[axis] - after[axis] * 1000;
      this.receive(this.#frame(setParameter(`SIM_MAG1_OFS_${'XYZ'.charAt(axis)}`, offset)));
    }
  }

  async stop(): Promise<void> {
    await this.#stopFirmware();
    this.#step.close();
    this.#link?.destroy();
    this.#physics.close();
  }

  async #awaitServos(): Promise<void> {
    if (!(await this.#step.wait())) throw new Error('ArduCopter stopped sending its servos');
  }

  #takeServos(packet: Buffer, port: number): void {
    // It repeats a packet when it has waited a second, and it does not count the very first state.
    const count = packet.readUInt32LE(4);
    if (count === this.#servosCount && count > 0) return;
    this.#servosCount = count;
    this.#firmwarePort = port;
    const thrust = (motor: number): number => thrustAt(packet.readUInt16LE(PWM_OFFSET + 2 * motor));
    this.#motors = [thrust(0), thrust(1), thrust(2), thrust(3)];
    this.#step.end();
  }
}

function thrustAt(pulseUs: number): number {
  const speed = clamp((pulseUs - SPIN_MIN_US) / (SPIN_MAX_US - SPIN_MIN_US), 0, 1);
  return (1 - THRUST_EXPO) * speed + THRUST_EXPO * speed * speed;
}

/** The firmware's barometer reads the height given here, and its compass turns with the attitude. */
function stateJson(timeS: number, truth: Truth, readings: Readings, rangeM: number | undefined): string {
  const [northM, eastM] = truth.positionNedM;
  // Whole numbers are far quicker to spell than fractions.
  const list = (values: readonly number[]): string =>
    `[${values.map((value) => `${Math.round(value * 1e5)}e-5`).join()}]`;
  const imu = `{"gyro":${list(readings.gyroFrdRadps)},"accel_body":${list(readings.accelerometerFrdMps2)}}`;
  const position = list([northM, eastM, HOME.altitudeMslM - readings.pressureAltitudeMslM]);
  const motion = `"position":${position},"quaternion":${list(truth.attitude)},"velocity":${list(truth.velocityNedMps)}`;
  const range = rangeM === undefined ? '' : `"rng_1":${Math.round(rangeM * 100)}e-2,`;
  return `\n{"timestamp":${timeS},"imu":${imu},${motion},${range}"no_time_sync":1}\n`;
}

function gpsInput(fix: GpsFix, timeS: number): MavLinkData {
  const [vn, ve, vd] = fix.velocityNedMps;
  return build(common.GpsInput, {
    timeWeek: GPS_WEEK,
    timeWeekMs: Math.round(timeS * 1000),
    fixType: fix.fixType,
    satellitesVisible: fix.satellites,
    lat: degreesE7(fix.latitudeDeg),
    lon: degreesE7(fix.longitudeDeg),
    alt: fix.altitudeMslM,
    hdop: fix.horizontalAccuracyM,
    vdop: fix.verticalAccuracyM,
    horizAccuracy: fix.horizontalAccuracyM,
    vertAccuracy: fix.verticalAccuracyM,
    speedAccuracy: 0.2,
    vn,
    ve,
    vd,
  });
}
