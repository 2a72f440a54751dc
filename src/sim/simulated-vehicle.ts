import { common, standard } from 'node-mavlink';
import { clamp } from '../geometry/vector.js';
import { ARDUCOPTER } from './ardupilot/arducopter.js';
import type { Autopilot, Firmware, SwitchPosition } from './firmware.js';
import { Board } from './flight/board.js';
import { STEP_S } from './flight/step.js';
import { Quadrotor, type Truth, type Wind } from './physics/quadrotor.js';
import { Sensors, type SensorFaults } from './physics/sensors.js';
import { build, FrameReader, type Message, type Received } from './protocol/codec.js';
import { acknowledgement, commandIn, type Command } from './protocol/command.js';
import { Missions } from './protocol/missions.js';
import { Parameters } from './protocol/parameters.js';
import { Port, replyTo, VEHICLE_IDS } from './protocol/port.js';
import { PX4 } from './px4/px4.js';
import { bootUs } from './telemetry.js';

const AUTOPILOTS = { px4: PX4, ardupilot: ARDUCOPTER } satisfies Record<string, Autopilot>;

export type AutopilotName = keyof typeof AUTOPILOTS;
export const AUTOPILOT_NAMES = Object.keys(AUTOPILOTS) as AutopilotName[];

export interface SimulatedVehicleOptions {
  autopilot: AutopilotName;
  /** Starts hovering, armed, in Guided or Offboard: 10 m above home, or at this height in metres. */
  airborne?: boolean | number;
  seed?: number;
  /** The thrust that carries the airframe. MPC_THR_HOVER and MOT_THST_HOVER start out equal to it. */
  hoverThrust?: number;
  wind?: Wind;
  headingRad?: number;
  /** By the autopilot's own names. A name that the simulator lacks is a RangeError. */
  parameters?: Readonly<Record<string, number>>;
}

const { MavCmd, MavResult } = common;
const AIRBORNE_HEIGHT_M = 10;

/**
 * A quadrotor that speaks MAVLink as PX4 or as ArduCopter, as system 1. It has no clock and no socket,
 * so the same seed and the same input give the same flight.
 *
 * @example
 * const vehicle = new SimulatedVehicle({ autopilot: 'px4', airborne: true });
 * vehicle.receive(setpointFrame);
 * vehicle.inject({ gps: { kind: 'loss' } });
 * for (const frame of vehicle.advanceTo(0.5)) link.send(frame);
 */
export class SimulatedVehicle {
  readonly #autopilot: Autopilot;
  readonly #quadrotor: Quadrotor;
  readonly #sensors: Sensors;
  readonly #reader = new FrameReader();
  readonly #port = new Port();
  readonly #parameters: Parameters;
  readonly #missions: Missions;
  readonly #radio = { throttleStick: 0.5 };
  #board: Board;
  #firmware: Firmware;
  #steps = 0;

  constructor(options: SimulatedVehicleOptions) {
    const { airborne = false, seed, hoverThrust, wind, headingRad } = options;
    const heightM = airborne === true ? AIRBORNE_HEIGHT_M : Number(airborne);
    const autopilot: Autopilot = AUTOPILOTS[options.autopilot];
    this.#autopilot = autopilot;
    this.#quadrotor = new Quadrotor({ seed, hoverThrust, wind, headingRad, positionNedM: [0, 0, -heightM] });
    this.#sensors = new Sensors(seed);
    this.#missions = new Missions(this.#port, autopilot.missions);
    const defaults = autopilot.parameters(this.#quadrotor.hoverThrust);
    this.#parameters = new Parameters(this.#port, autopilot.integerEncoding, defaults);
    for (const [name, value] of Object.entries(options.parameters ?? {})) this.#parameters.set(name, value);
    [this.#board, this.#firmware] = this.#boot();
    if (heightM > 0) this.#firmware.startAirborne();
  }

  /** What really happens, in metres north, east and down from where it started. */
  get truth(): Truth {
    return this.#quadrotor.truth;
  }

  get armed(): boolean {
    return this.#board.armed;
  }

  /** As the autopilot believes. */
  get landed(): boolean {
    return this.#board.landed;
  }

  /** The autopilot's own name for the mode that runs: see `MODES` in px4/ and in ardupilot/. */
  get mode(): string {
    return this.#firmware.mode;
  }

  parameter(name: string): number {
    return this.#parameters.get(name);
  }

  /** Takes MAVLink 1 or 2, cut anywhere. The answers come from the next `advanceTo`. */
  receive(bytes: Uint8Array): void {
    for (const received of this.#reader.push(bytes)) {
      if (this.#isAddressed(received.message)) this.#dispatch(received);
    }
  }

  /** Runs every 10 ms step up to `timeS` from the start, and returns the frames that were sent. */
  advanceTo(timeS: number): Uint8Array[] {
    const lastStep = Math.floor(timeS / STEP_S + 1e-6);
    for (; this.#steps < lastStep; this.#steps++) {
      const motors = this.#board.fly(this.#firmware.step());
      const truth = this.#quadrotor.step(motors, STEP_S);
      this.#board.sense(truth, this.#sensors.read(truth));
      this.#missions.step(this.#board.timeS);
      this.#firmware.streams.sendDue(this.#board.timeS);
    }
    return this.#port.drain();
  }

  /** Adds to the faults that are already there. */
  inject(faults: SensorFaults): void {
    this.#sensors.faults = { ...this.#sensors.faults, ...faults };
  }

  clearFaults(): void {
    this.#sensors.faults = {};
  }

  /** The pilot moves the mode switch. False if the autopilot refuses the mode. */
  pilotSelects(position: SwitchPosition): boolean {
    return this.#firmware.pilotSelects(position);
  }

  /** False if the autopilot refuses. */
  pilotArms(): boolean {
    return this.#firmware.pilotArms();
  }

  /** From 0 to 1. It starts at 0.5, which keeps the height in the pilot's modes. */
  setThrottleStick(position: number): void {
    this.#radio.throttleStick = clamp(position, 0, 1);
  }

  /** What follows is up to BATT_FS_LOW_ACT or COM_LOW_BAT_ACT. By default neither changes the mode. */
  triggerBatteryFailsafe(): void {
    this.#firmware.batteryFailsafe();
  }

  /** Disarms, restarts the boot clock and forgets the stream rates. Parameters and the mission stay. */
  reboot(): void {
    this.#missions.reboot();
    [this.#board, this.#firmware] = this.#boot();
  }

  #boot(): [Board, Firmware] {
    const { truth } = this;
    const { estimator, flyingThrust } = this.#autopilot;
    const readings = this.#sensors.read(truth);
    const board = new Board({ airframe: this.#quadrotor, estimator, flyingThrust, truth, readings });
    const firmware = this.#autopilot.boot({
      board,
      port: this.#port,
      parameters: this.#parameters,
      missions: this.#missions,
      radio: this.#radio,
    });
    return [board, firmware];
  }

  #isAddressed(message: Message): boolean {
    const { targetSystem = 0, targetComponent = 0 } = message as Partial<ReturnType<typeof replyTo>>;
    if (targetSystem !== 0 && targetSystem !== VEHICLE_IDS.systemId) return false;
    return [0, VEHICLE_IDS.componentId].includes(targetComponent) || this.#autopilot.obeysAnyComponent;
  }

  #dispatch(received: Received): void {
    const { message } = received;
    const command = commandIn(received);
    if (command) {
      this.#port.send(acknowledgement(command, this.#execute(command)));
    } else if (message instanceof common.TimeSync) {
      const answer = { ...replyTo(received), tc1: bootUs(this.#board) * 1000n, ts1: message.ts1 };
      if (message.tc1 === 0n) this.#port.send(build(common.TimeSync, answer));
    } else if (!this.#firmware.receive(received)) {
      this.#parameters.receive(received);
      this.#missions.receive(received, this.#board.timeS);
    }
  }

  /** The commands that both autopilots answer alike. */
  #execute(command: Command): common.MavResult {
    const { streams } = this.#firmware;
    const verdict = (accepted: boolean) => (accepted ? MavResult.ACCEPTED : MavResult.FAILED);
    switch (command.id) {
      case MavCmd.REQUEST_AUTOPILOT_CAPABILITIES:
        return verdict(streams.sendNow(standard.AutopilotVersion.MSG_ID));
      case MavCmd.GET_HOME_POSITION:
        return verdict(streams.sendNow(common.HomePosition.MSG_ID));
      case MavCmd.GET_MESSAGE_INTERVAL: {
        const intervalS = streams.intervalS(command.param1) ?? 0;
        const intervalUs = intervalS === Infinity ? -1 : intervalS * 1e6;
        this.#port.send(build(common.MessageInterval, { messageId: command.param1, intervalUs }));
        return MavResult.ACCEPTED;
      }
      case MavCmd.DO_SET_MISSION_CURRENT:
        return verdict(this.#missions.jumpTo(command.param1));
      case MavCmd.PREFLIGHT_REBOOT_SHUTDOWN:
        if (this.armed || command.param1 !== 1) return MavResult.DENIED;
        this.reboot();
        return MavResult.ACCEPTED;
      default:
        return this.#firmware.execute(command);
    }
  }
}
