import type { Socket as UdpSocket } from 'node:dgram';
import { setImmediate as nextPoll } from 'node:timers/promises';
import { clamp } from '../../src/geometry/vector.js';
import { HOME } from '../../src/sim/physics/geodesy.js';
import { MOTORS_OFF, type Truth } from '../../src/sim/physics/quadrotor.js';
import { BOOT_TIMEOUT_S, type Installation } from '../firmware/firmware.js';
import { bindUdp, LOOPBACK } from '../mavlink/peer.js';
import { SLICE_S, type Aircraft, type Conditions, type Faults } from './aircraft.js';
import { ArduCopterLink, compassParameters, LOOP_HZ, READY_S } from './ardupilot-link.js';
import { Turn } from './turn.js';
import { type Sensed, World } from './world.js';

/** Where its JSON backend sends the servos, in SIM_JSON.h. */
const PHYSICS_PORT = 9002;
const PWM_OFFSET = 8;
/** MOT_SPIN_MIN, MOT_SPIN_MAX and MOT_THST_EXPO: the propellers that its defaults expect. */
const [SPIN_MIN_US, SPIN_MAX_US, THRUST_EXPO] = [1150, 1950, 0.65];

/** ArduCopter's JSON backend sends its servos, and then waits for the next state of the physics. */
export class LockstepArduCopter implements Aircraft {
  readonly autopilot = 'ardupilot';
  readonly readyS = READY_S;
  readonly #world: World;
  readonly #physics: UdpSocket = bindUdp(PHYSICS_PORT);
  readonly #step = new Turn(BOOT_TIMEOUT_S);
  readonly #link: ArduCopterLink;
  #motors = MOTORS_OFF;
  #steps = 0;
  #servosCount = -1;
  #firmwarePort = 0;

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
    const parameters = { SIM_RATE_HZ: LOOP_HZ, SIM_BARO_RND: 0, MOT_THST_HOVER: this.#world.hoverThrust };
    this.#link = new ArduCopterLink(installation, { ...parameters, ...conditions.parameters }, [
      `--model=JSON:${LOOPBACK}`,
    ]);
  }

  get truth(): Truth {
    return this.#world.truth;
  }

  async advance(): Promise<Uint8Array[]> {
    for (let step = 0; step < SLICE_S * LOOP_HZ; step++) {
      const sensed = this.#world.step(this.#motors, 1 / LOOP_HZ);
      const timeS = ++this.#steps / LOOP_HZ;
      for (const [gpsId, fix] of this.#world.fixesIn(sensed.readings).entries())
        this.#link.sendFix(fix, timeS, gpsId);
      this.#physics.send(stateJson(timeS, this.truth, sensed, this.#world.rangeM));
      await this.#awaitServos();
    }
    await nextPoll();
    return this.#link.takeHeard();
  }

  receive(frame: Uint8Array): void {
    this.#link.send(frame);
  }

  /** The backend takes no compass reading. */
  setFaults(faults: Faults): void {
    this.#link.setParameters(compassParameters(faults), compassParameters(this.#world.faults));
    this.#world.faults = faults;
  }

  async stop(): Promise<void> {
    await this.#link.stop();
    this.#step.close();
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
function stateJson(
  timeS: number,
  truth: Truth,
  { readings, imu }: Sensed,
  rangeM: number | undefined,
): string {
  const [northM, eastM] = truth.positionNedM;
  // Whole numbers are far quicker to spell than fractions.
  const list = (values: readonly number[]): string =>
    `[${values.map((value) => `${Math.round(value * 1e5)}e-5`).join()}]`;
  const inertial = `{"gyro":${list(imu.ratesFrdRadps)},"accel_body":${list(imu.forceFrdMps2)}}`;
  const position = list([northM, eastM, HOME.altitudeMslM - readings.pressureAltitudeMslM]);
  const motion = `"position":${position},"quaternion":${list(truth.attitude)},"velocity":${list(truth.velocityNedMps)}`;
  const range = rangeM === undefined ? '' : `"rng_1":${Math.round(rangeM * 100)}e-2,`;
  return `\n{"timestamp":${timeS},"imu":${inertial},${motion},${range}"no_time_sync":1}\n`;
}
