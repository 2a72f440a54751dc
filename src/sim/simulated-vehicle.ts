// A quadrotor that imitates what a companion computer sees of PX4 v1.16 or ArduCopter 4.7. It has no clock or socket,
// and a seed fixes its flight. test/sim/distances.test.ts holds its drift to within 30% of each firmware's.
// It leaves out:
// - Attitude estimation. The attitude is the truth, tilted by a fixed rule when the gyro or accelerometer is biased.
//   A compass fault shows in its test ratio and turns nothing, and a GPS spoof tilts nothing.
// - The runaway and the false climb rate that a frozen GPS causes on real firmware.
// - Vision, flow and range sensors, terrain, fences, ground effect, and damage from a crash.
// - Any stick but the throttle, any switch but the mode switch, overrides, and the data-link failsafe.
// - An empty battery stopping the motors, PX4's events, FTP, signing, and a link's limited bandwidth.
// - Mission items other than waypoint, loiter, takeoff, land, return and speed, which are stored and skipped.
import { common, standard } from 'node-mavlink';
import { clamp } from '../geometry/vector.js';
import { ARDUCOPTER } from './ardupilot/arducopter.js';
import { Battery } from './battery.js';
import { Camera } from './camera.js';
import type { Autopilot, Firmware } from './firmware.js';
import { Board } from './flight/board.js';
import { isHorizontal } from './flight/demand.js';
import { STEP_S } from './flight/step.js';
import { ModeLog, type ModeChoice } from './mode-log.js';
import { Quadrotor, type Truth, type Wind } from './physics/quadrotor.js';
import { Sensors, type SensorFaults } from './physics/sensors.js';
import { Radio, type RadioLoss, type RadioOptions, type SwitchPosition } from './pilot/radio.js';
import { build, FrameReader, type Message, type Received } from './protocol/codec.js';
import { acknowledgement, commandIn, type Command } from './protocol/command.js';
import { Missions } from './protocol/missions.js';
import { Parameters } from './protocol/parameters.js';
import { Port, type replyTo, VEHICLE_IDS } from './protocol/port.js';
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
  dragPerS?: number;
  wind?: Wind;
  headingRad?: number;
  /**
   * The pilot's radio. Its switch starts at `agent` in the air and at `position` on the ground. With none,
   * there is no receiver, and the pilot has a ground station with a joystick, on a link of its own.
   */
  radio?: boolean | RadioOptions;
  /** Left out: 90. */
  batteryPercent?: number;
  /** False leaves out the camera and its gimbal. */
  camera?: boolean;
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
  readonly battery: Battery;
  readonly camera: Camera | undefined;
  readonly #autopilot: Autopilot;
  readonly #quadrotor: Quadrotor;
  readonly #sensors: Sensors;
  readonly #reader = new FrameReader();
  readonly #port = new Port();
  readonly #parameters: Parameters;
  readonly #missions: Missions;
  readonly #pilot: { throttleStick: number; radio: Radio | undefined };
  readonly #modeLog = new ModeLog(() => this.#steps * STEP_S);
  #board: Board;
  #firmware: Firmware;
  #steps = 0;

  constructor(options: SimulatedVehicleOptions) {
    const {
      airborne = false,
      seed,
      hoverThrust,
      dragPerS,
      wind,
      headingRad,
      radio: fitted = false,
    } = options;
    const heightM = airborne === true ? AIRBORNE_HEIGHT_M : Number(airborne);
    const autopilot: Autopilot = AUTOPILOTS[options.autopilot];
    this.#autopilot = autopilot;
    this.#quadrotor = new Quadrotor({
      seed,
      hoverThrust,
      dragPerS,
      wind,
      headingRad,
      positionNedM: [0, 0, -heightM],
    });
    this.#sensors = new Sensors(seed);
    this.battery = new Battery(this.#quadrotor.hoverThrust, options.batteryPercent);
    this.camera = options.camera === false ? undefined : new Camera(this.#port, autopilot.camera);
    this.#missions = new Missions(this.#port, autopilot.missions);
    const { positions, at = heightM > 0 ? 'agent' : 'position' } = typeof fitted === 'object' ? fitted : {};
    const radio = fitted ? new Radio({ positions, at }, autopilot.switchPulsesUs) : undefined;
    this.#pilot = { throttleStick: 0.5, radio };
    const defaults = autopilot.parameters(this.#quadrotor.hoverThrust, radio?.positions ?? []);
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

  /** Nothing controls its motion over the ground, as in a landing without a position. */
  get isAdrift(): boolean {
    const { demand } = this.#board;
    return (
      demand.kind === 'trajectory' &&
      !isHorizontal(demand.positionNedM) &&
      !isHorizontal(demand.velocityNedMps)
    );
  }

  /** Who set each mode, oldest first, even where it was the mode in force. */
  get modeChoices(): readonly ModeChoice[] {
    return this.#modeLog.choices;
  }

  /** Who set the mode that runs. */
  get lastModeChoice(): ModeChoice {
    return this.modeChoices.at(-1) as ModeChoice;
  }

  get radio(): Pick<Radio, 'positions' | 'position' | 'lost'> | undefined {
    return this.#pilot.radio;
  }

  parameter(name: string): number {
    return this.#parameters.get(name);
  }

  /** Takes MAVLink 1 or 2, cut anywhere. The answers come from the next `advanceTo`. */
  receive(bytes: Uint8Array): void {
    for (const received of this.#reader.push(bytes)) {
      if (!this.#isAddressed(received.message)) continue;
      const { systemId, componentId } = received;
      this.#modeLog.as({ by: 'mavlink', sender: { systemId, componentId } }, () => this.#dispatch(received));
    }
  }

  /** Runs every 10 ms step up to `timeS` from the start, and returns the frames that were sent. */
  advanceTo(timeS: number): Uint8Array[] {
    const lastStep = Math.floor(timeS / STEP_S + 1e-6);
    for (; this.#steps < lastStep; this.#steps++) {
      const frame = this.#pilot.radio?.step(this.#pilot.throttleStick);
      const motors = this.#board.fly(this.#firmware.step(frame));
      const truth = this.#quadrotor.step(motors, STEP_S);
      this.#board.sense(truth, this.#sensors.read(truth));
      this.battery.step(motors, this.armed, STEP_S);
      this.camera?.step(STEP_S);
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

  /**
   * With a radio the pilot moves the switch, and the autopilot acts once it has read it: false if the radio
   * is lost. With none the mode changes at once: false if the autopilot refuses it.
   */
  pilotSelects(position: SwitchPosition): boolean {
    const { radio } = this.#pilot;
    if (!radio) return this.#modeLog.as({ by: 'pilot' }, () => this.#firmware.pilotSelects(position));
    radio.select(position);
    return !radio.lost;
  }

  /** What follows is up to FS_THR_ENABLE and FS_OPTIONS, or NAV_RCL_ACT and COM_RCL_EXCEPT. */
  loseRadio(loss: RadioLoss = { switchTo: 'land' }): void {
    this.#fittedRadio.lose(loss);
  }

  regainRadio(): void {
    this.#fittedRadio.regain();
  }

  /** False if the autopilot refuses. */
  pilotArms(): boolean {
    return this.#firmware.pilotArms();
  }

  /** From 0 to 1. It starts at 0.5, which keeps the height in the pilot's modes. */
  setThrottleStick(position: number): void {
    this.#pilot.throttleStick = clamp(position, 0, 1);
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

  get #fittedRadio(): Radio {
    if (!this.#pilot.radio)
      throw new Error('This simulated vehicle has no radio: give it the option `radio`');
    return this.#pilot.radio;
  }

  #boot(): [Board, Firmware] {
    const { truth } = this;
    const { estimator, flyingThrust } = this.#autopilot;
    const readings = this.#sensors.read(truth);
    const board = new Board({ airframe: this.#quadrotor, estimator, flyingThrust, truth, readings });
    const firmware = this.#autopilot.boot({
      board,
      battery: this.battery,
      port: this.#port,
      parameters: this.#parameters,
      missions: this.#missions,
      pilot: this.#pilot,
      modeLog: this.#modeLog,
    });
    this.#modeLog.note(firmware.mode, { by: 'autopilot' });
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
      const answer = { tc1: bootUs(this.#board) * 1000n, ts1: message.ts1 };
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
        return this.camera?.execute(command, this.#board, this.truth) ?? this.#firmware.execute(command);
    }
  }
}
