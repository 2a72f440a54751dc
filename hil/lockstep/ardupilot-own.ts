// ArduCopter on its maker's airframe and sensors, which owe nothing to ours. Only the gusts and the GPS are ours.
import { setImmediate as nextPoll, setTimeout as sleep } from 'node:timers/promises';
import type { Quaternion } from '../../src/geometry/quaternion.js';
import { degrees } from '../../src/geometry/trigonometry.js';
import { horizontalLength, type Vector3 } from '../../src/geometry/vector.js';
import { Air } from '../../src/sim/physics/air.js';
import { Gps } from '../../src/sim/physics/gps.js';
import { Quadrotor, type Truth, type Wind } from '../../src/sim/physics/quadrotor.js';
import { Random } from '../../src/sim/physics/random.js';
import { BOOT_TIMEOUT_S, type Installation, type Parameters } from '../firmware/firmware.js';
import { bindUdp, LOOPBACK } from '../mavlink/peer.js';
import { SLICE_S, type Aircraft, type Conditions, type Faults } from './aircraft.js';
import { ArduCopterLink, byAxis, compassParameters, READY_S } from './ardupilot-link.js';
import { Turn } from './turn.js';

/** In SIM_JSON_Master.cpp: the first passenger's port, and the start of its packet of servos. */
const [PASSENGER_PORT, MAGIC] = [9012, 18_458];
const SERVOS = Uint16Array.of(MAGIC, ...new Array<number>(19).fill(0));
/** With a slower loop this airframe shakes. */
const STEP_HZ = 400;
const GUST_SLICES = 10;
/** Its centre rests 0.1 m above the ground. */
const RESTS_BELOW_M = 0.11;

interface State {
  timestamp: number;
  imu: { gyro: Vector3; accel_body: Vector3 };
  position: Vector3;
  quaternion: Quaternion;
  velocity: Vector3;
}

const faultParameters = (faults: Faults): Parameters => ({
  ...compassParameters(faults),
  ...byAxis('SIM_ACC1_BIAS', faults.accelerometerBiasMps2),
  ...byAxis(
    'SIM_GYR1_BIAS',
    faults.gyroBiasRadps?.map((rate) => Number(rate.toFixed(3))) as Vector3 | undefined,
  ),
  SIM_BARO_GLITCH: Number((faults.barometerBiasM ?? 0).toFixed(1)),
});

/** Its simulator waits at each step for an autopilot that rides along, and tells that the truth. We pose as one. */
export class ArduCopterOnItsOwnPhysics implements Aircraft {
  readonly autopilot = 'ardupilot';
  readonly readyS = READY_S;
  truth: Truth = new Quadrotor().truth;
  readonly #socket = bindUdp(0);
  readonly #slice = new Turn(BOOT_TIMEOUT_S);
  readonly #link: ArduCopterLink;
  readonly #wind: Wind;
  readonly #air: Air;
  readonly #gps: Gps;
  #faults: Faults = {};
  #slices = 0;
  #stepsLeft = 0;

  static async boot(installation: Installation, conditions: Conditions): Promise<Aircraft> {
    const copter = new ArduCopterOnItsOwnPhysics(installation, conditions);
    for (let waitedS = 0; copter.truth.timeS === 0 && waitedS < BOOT_TIMEOUT_S; waitedS += 0.1) {
      copter.#allowStep();
      await sleep(100);
    }
    return copter;
  }

  private constructor(installation: Installation, { seed, wind, parameters }: Conditions) {
    [this.#wind, this.#air, this.#gps] = [wind, new Air(seed), new Gps(new Random(~seed))];
    this.#socket.on('message', (packet) => this.#takeState(JSON.parse(packet.toString()) as State));
    const own = {
      SIM_RATE_HZ: STEP_HZ,
      SCHED_LOOP_RATE: STEP_HZ,
      SIM_WIND_TC: GUST_SLICES * SLICE_S,
      ...parameters,
    };
    this.#link = new ArduCopterLink(installation, own, ['--model=x', '--slave=1', '--speedup=1000']);
  }

  async advance(): Promise<Uint8Array[]> {
    if (++this.#slices % GUST_SLICES === 0) this.#blow();
    this.#stepsLeft = Math.round((this.#slices * SLICE_S - this.truth.timeS) * STEP_HZ);
    for (let step = 0; step < this.#stepsLeft; step++) this.#allowStep();
    if (this.#stepsLeft > 0 && !(await this.#slice.wait()))
      throw new Error('ArduCopter stopped sending its state');
    await nextPoll();
    return this.#link.takeHeard();
  }

  receive(frame: Uint8Array): void {
    this.#link.send(frame);
  }

  setFaults(faults: Faults): void {
    this.#link.setParameters(faultParameters(faults), faultParameters(this.#faults));
    this.#faults = faults;
  }

  async stop(): Promise<void> {
    await this.#link.stop();
    this.#slice.close();
    this.#socket.close();
  }

  #allowStep(): void {
    this.#socket.send(SERVOS, PASSENGER_PORT, LOOPBACK);
  }

  #blow(): void {
    const airNedMps = this.#air.step(this.#wind, -this.truth.positionNedM[2], GUST_SLICES * SLICE_S);
    const fromDeg = 180 + degrees(Math.atan2(airNedMps[1], airNedMps[0]));
    if (this.truth.timeS >= READY_S)
      this.#link.setParameters({ SIM_WIND_SPD: horizontalLength(airNedMps), SIM_WIND_DIR: fromDeg });
  }

  #takeState({ timestamp: timeS, imu, position, quaternion, velocity }: State): void {
    const before = this.truth;
    const onGround = -position[2] < RESTS_BELOW_M;
    const [, , sinkMps] = before.velocityNedMps;
    const touchdown = { timeS, sinkMps, sidewaysMps: horizontalLength(before.velocityNedMps) };
    this.truth = {
      ...before,
      timeS,
      positionNedM: position,
      velocityNedMps: velocity,
      attitude: quaternion,
      ratesFrdRadps: imu.gyro,
      specificForceFrdMps2: imu.accel_body,
      onGround,
      lastTouchdown: onGround && !before.onGround ? touchdown : before.lastTouchdown,
    };
    const fix = this.#gps.read(this.truth, this.#faults.gps);
    if (fix) this.#link.sendFix(fix, timeS);
    if (--this.#stepsLeft === 0) this.#slice.end();
  }
}
