import type { Socket as UdpSocket } from 'node:dgram';
import { writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { setImmediate as nextPoll } from 'node:timers/promises';
import { common } from 'node-mavlink';
import { decode } from '../../src/kernel/mavlink/codec.js';
import { common as tables } from '../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../src/kernel/mavlink/frame.js';
import { Splitter } from '../../src/kernel/mavlink/splitter.js';
import { MOTORS_OFF, type Truth } from '../../src/sim/physics/quadrotor.js';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';
import { BOOT_TIMEOUT_S, HARNESS, type Installation } from '../firmware/firmware.js';
import { ANSWER_TIMEOUT_S, hilGps, hilSensor, SLOW_SENSORS_HZ } from '../firmware/px4-bridge.js';
import { COMPANION_LOCAL_PORT, SIMULATOR_PORT, spawnPx4 } from '../firmware/px4.js';
import type { Stop } from '../firmware/spawn.js';
import { nowS, sleep } from '../flight/clock.js';
import { bindUdp, LOOPBACK } from '../mavlink/peer.js';
import { SLICE_S, VEHICLE, type Aircraft, type Conditions, type Faults } from './aircraft.js';
import { Turn } from './turn.js';
import { accept } from './wire.js';
import { World } from './world.js';

// eslint-disable-next-line @typescript-eslint/no-deprecated -- PX4 still echoes it, which marks the end of a batch
const { Ping } = common;

const LINK_PORT = 14540;
/** The lowest IMU_INTEG_RATE, and its estimator's own rate. Each step costs twenty thread switches. */
const STEP_HZ = 100;
/** Its start-up script needs the clock to move, but not fast. */
const BOOT_STEP_S = 0.01;
/** Some requests, such as for a stream, keep it from reading until its clock moves. */
const PING_TIMEOUT_S = 0.25;

/** Its sending thread is not in lockstep. On a busy machine the clock waits for it once ATTITUDE is overdue. */
const [ATTITUDE_OVERDUE_S, ATTITUDE_TIMEOUT_S] = [0.21, 1];

/** In centimetres, and facing down. */
const RANGEFINDER = { minDistance: 10, maxDistance: 4000, orientation: 25, signalQuality: 100 };

const PARAMETERS = {
  IMU_INTEG_RATE: STEP_HZ,
  // One IMU is simulated, so one estimator is enough.
  EKF2_MULTI_IMU: 0,
  SENS_IMU_MODE: 1,
  MC_AT_EN: 0,
};

/** PX4 waits for each HIL_SENSOR. A ping follows each batch of frames, and the next slice waits for its echo. */
export class LockstepPx4 implements Aircraft {
  readonly autopilot = 'px4';
  readonly readyS = 12;
  readonly #world: World;
  readonly #simulator: Socket;
  readonly #link: UdpSocket = bindUdp(LINK_PORT);
  readonly #stopFirmware: Stop;
  readonly #writer = new FrameWriter({ systemId: HARNESS.system, componentId: HARNESS.component });
  readonly #step = new Turn(ANSWER_TIMEOUT_S);
  readonly #ping = new Turn(PING_TIMEOUT_S);
  readonly #attitude = new Turn(ATTITUDE_TIMEOUT_S);
  #attitudeUs = NaN;
  #motors = MOTORS_OFF;
  #timeUs = 0;
  #steps = 0;
  #pingsOut = 0;
  #heard: Uint8Array[] = [];
  #unsent: Uint8Array[] = [];

  static async boot(installation: Installation, conditions: Conditions): Promise<Aircraft> {
    const { binary, directory, instance } = installation;
    const world = new World(conditions);
    // rcS takes the system id from the instance. This runs next, before any module has read it.
    const stock = join(dirname(binary), '../etc/init.d-posix/px4-rc.simulator');
    writeFileSync(
      join(directory, 'px4-rc.simulator'),
      `param set MAV_SYS_ID ${VEHICLE.system}\n. '${stock}'\n`,
    );
    const connection = accept(SIMULATOR_PORT + instance);
    const stop = spawnPx4(
      installation,
      { ...PARAMETERS, MPC_THR_HOVER: world.hoverThrust, ...conditions.parameters },
      [`mavlink start -u ${COMPANION_LOCAL_PORT} -o ${LINK_PORT} -r 92160 -m custom -x`],
    );
    const px4 = new LockstepPx4(world, await connection, stop);
    for (const deadlineS = nowS() + BOOT_TIMEOUT_S; px4.#heard.length === 0;) {
      if (nowS() > deadlineS) throw new Error('PX4 did not start its MAVLink port');
      px4.#sense();
      await sleep(BOOT_STEP_S);
    }
    return px4;
  }

  private constructor(world: World, simulator: Socket, stop: Stop) {
    this.#world = world;
    this.#simulator = simulator;
    this.#stopFirmware = stop;
    const [controls, telemetry] = [new Splitter(), new Splitter()];
    simulator.on('data', (chunk) => controls.push(chunk).forEach((frame) => this.#takeControls(frame)));
    this.#link.on('message', (chunk) => telemetry.push(chunk).forEach((frame) => this.#hear(frame)));
  }

  get truth(): Truth {
    return this.#world.truth;
  }

  async advance(): Promise<Uint8Array[]> {
    if (this.#pingsOut > 0) await this.#ping.wait();
    if (this.#unsent.length > 0) this.#deliver();
    for (let step = 0; step < SLICE_S * STEP_HZ; step++) {
      this.#sense();
      await this.#step.wait();
    }
    await nextPoll();
    if (this.#timeUs - this.#attitudeUs > ATTITUDE_OVERDUE_S * 1e6 && !(await this.#attitude.wait()))
      this.#attitudeUs = NaN;
    return this.#heard.splice(0);
  }

  receive(frame: Uint8Array): void {
    this.#unsent.push(frame);
  }

  setFaults(faults: Faults): void {
    this.#world.faults = faults;
  }

  async stop(): Promise<void> {
    await this.#stopFirmware();
    this.#step.close();
    this.#ping.close();
    this.#attitude.close();
    this.#simulator.destroy();
    this.#link.close();
  }

  #deliver(): void {
    const ping = this.#writer.encode(build(Ping, {}));
    this.#link.send([...this.#unsent.splice(0), ping], COMPANION_LOCAL_PORT, LOOPBACK);
    this.#pingsOut++;
  }

  #sense(): void {
    const { readings, imu } = this.#world.step(this.#motors, 1 / STEP_HZ);
    this.#timeUs = ++this.#steps * (1e6 / STEP_HZ);
    const slowTurn = this.#steps % (STEP_HZ / SLOW_SENSORS_HZ) === 0;
    for (const [id, fix] of this.#world.fixesIn(readings).entries())
      this.#simulator.write(this.#writer.encode(Object.assign(hilGps(fix), { id })));
    const rangeM = readings.gps && this.#world.rangeM;
    if (rangeM !== undefined) {
      const reading = { ...RANGEFINDER, currentDistance: Math.min(Math.round(rangeM * 100), 0xffff) };
      this.#simulator.write(this.#writer.encode(build(common.DistanceSensor, reading)));
    }
    this.#simulator.write(this.#writer.encode(hilSensor(BigInt(this.#timeUs), readings, imu, slowTurn)));
  }

  #takeControls(bytes: Uint8Array): void {
    const frame = parseFrame(bytes);
    if (frame.messageId !== common.HilActuatorControls.MSG_ID) return;
    const { timeUsec, controls } = decode(tables.HilActuatorControls, frame);
    const [a = 0, b = 0, c = 0, d = 0] = controls;
    this.#motors = [a, b, c, d];
    if (Number(timeUsec) >= this.#timeUs) this.#step.end();
  }

  #hear(frame: Uint8Array): void {
    const { messageId } = parseFrame(frame);
    if (messageId === common.Attitude.MSG_ID) {
      this.#attitudeUs = this.#timeUs;
      this.#attitude.end();
    }
    if (messageId !== Ping.MSG_ID) this.#heard.push(frame);
    else if (--this.#pingsOut === 0) this.#ping.end();
  }
}
