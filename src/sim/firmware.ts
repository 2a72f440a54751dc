import type { common } from 'node-mavlink';
import type { Battery } from './battery.js';
import type { Board } from './flight/board.js';
import type { Demand } from './flight/demand.js';
import type { EstimatorTuning } from './flight/estimator.js';
import type { ModeLog } from './mode-log.js';
import type { Radio, RadioFrame, SwitchPosition } from './pilot/radio.js';
import type { Message, Received } from './protocol/codec.js';
import type { Command } from './protocol/command.js';
import type { MissionDialect, Missions } from './protocol/missions.js';
import type { IntegerEncoding, Parameter, Parameters } from './protocol/parameters.js';
import type { Port } from './protocol/port.js';
import type { Streams } from './protocol/streams.js';

/** What a firmware is given at boot. All but the board outlast a reboot. */
export interface Hardware<Name extends string = string> {
  board: Board;
  battery: Battery;
  port: Port;
  parameters: Parameters<Name>;
  missions: Missions;
  pilot: { readonly throttleStick: number; readonly radio: Radio | undefined };
  modeLog: ModeLog;
}

/** One boot of an autopilot: its modes, failsafes and answers. */
export interface Firmware {
  readonly mode: string;
  readonly streams: Streams;
  /** With the receiver's frame, in the steps that have one. */
  step(frame: RadioFrame | undefined): Demand;
  /** Any message for this vehicle that is no command. True if nothing else should look at it. */
  receive(received: Received): boolean;
  /** The result to acknowledge with. */
  execute(command: Command): common.MavResult;
  /** Hovering, armed, and in the mode that takes an agent's setpoints. */
  startAirborne(): void;
  /** Each is false if the autopilot refuses. */
  pilotSelects(position: SwitchPosition): boolean;
  pilotArms(): boolean;
  batteryFailsafe(): void;
}

export interface CameraDialect {
  report(board: Board, index: number): Message;
  /** Only the component that has taken control of the gimbal may move it. */
  guardsGimbal: boolean;
}

/** Everything that makes the simulated vehicle one autopilot and not the other. */
export interface Autopilot<Name extends string = string> {
  estimator: EstimatorTuning;
  flyingThrust: number;
  integerEncoding: IntegerEncoding;
  missions: MissionDialect;
  camera: CameraDialect;
  /** ArduPilot also obeys messages for a component that it does not know. */
  obeysAnyComponent: boolean;
  /** The pulse for each position of the mode switch. */
  switchPulsesUs: readonly number[];
  /** `positions` is empty with no radio. */
  parameters(hoverThrust: number, positions: readonly SwitchPosition[]): Record<Name, Parameter>;
  boot(hardware: Hardware<Name>): Firmware;
}
