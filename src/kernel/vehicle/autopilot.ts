import type { CommandParams } from '../mavlink/command.js';
import type { Request } from '../mavlink/request.js';
import type { ModeRequest } from '../../schema/records.js';
import type { VehicleState } from './state.js';

/** `setpoint` is Guided, Guided-NoGPS or Offboard. */
export type ModeKind = 'setpoint' | 'brake' | 'land' | 'return' | 'other';

/** What the thrust of an attitude setpoint means. */
export type ThrustModel =
  | {
      kind: 'climb_rate';
      /** What a thrust of 0 asks for. */
      fullSinkMps: number;
      /** What must follow a hold setpoint for a climb or a descent this fast to end promptly. */
      arrest(climbMps: number): OutgoingCommand | undefined;
    }
  | { kind: 'raw'; hoverThrust: number };

export interface OutgoingCommand {
  id: number;
  params: Partial<CommandParams>;
}

/** How fast the autopilot flies to a place when nothing slows it. */
export interface OwnSpeeds {
  /** On a mission, or to a place that a command names. */
  cruiseMps: number;
  /** To a position setpoint. */
  topMps: number;
  climbMps: number;
  takeoffMps: number;
  sinkMps: number;
}

export interface NamedMode {
  request: ModeRequest;
  mode: number;
}

/** All that differs between autopilots. A mode is a HEARTBEAT `custom_mode`. */
export interface Autopilot {
  readonly title: string;
  /** The least rate that the guard needs, by message id. */
  readonly streamsHz: ReadonlyMap<number, number>;
  readonly parameters: readonly string[];
  /** What makes it ignore its GPS: a command, or an integer parameter that is then 0. */
  readonly gpsSwitch: { command?: Record<'off' | 'on', OutgoingCommand>; parameter?: string };

  /** The modes that take an attitude hold, the usual one first. */
  readonly holdModes: readonly [NamedMode, ...NamedMode[]];
  readonly fallbackModes: Readonly<Record<'brake' | 'land' | 'return', number>>;
  readonly missionMode: number;
  /** Undefined where a take-off has no mode of its own. */
  readonly takeoffMode: number | undefined;
  /** Its setpoint mode is refused unless setpoints already flow, and returns by itself when they resume. */
  readonly needsSetpointsFirst: boolean;
  /** It sends a heartbeat on every mode change, so the guard need not poll. */
  readonly announcesModes: boolean;
  /** A mode request is sent or passed only while the last mode reading is younger than this. */
  readonly maxModeAgeS: number;
  /** The thrust in its attitude target already includes what tilt costs. */
  readonly thrustIncludesTilt: boolean;

  modeName(mode: number): string;
  modeKind(mode: number): ModeKind;
  /** The mode that a request would put the vehicle in, if it names or implies one. */
  modeAskedBy(request: Request): number | undefined;
  commandFor(mode: number, currentMode: number): OutgoingCommand;
  /** What lifts an armed vehicle off the ground, where a setpoint does not. */
  liftOff?(heightM: number): OutgoingCommand;
  /** Whether a failsafe, reported in this mode, is flying the vehicle. */
  failsafeFlies(mode: number): boolean;
  /** Whether the vehicle left `previousMode` by itself, having done what that mode was asked to do. */
  finished(previousMode: number, vehicle: VehicleState, nowS: number): boolean;
  /** The firmware's defaults stand in for parameters that have not been read. */
  ownSpeeds(parameters: VehicleState['parameters']): OwnSpeeds;
  /** Undefined until the parameters that decide it have been read. */
  thrustModel(parameters: VehicleState['parameters']): ThrustModel | undefined;
}

/** A hover thrust outside this range is no multicopter's, and would not be safe to hold with. */
export function rawThrust(hoverThrust: number | undefined): ThrustModel | undefined {
  return hoverThrust !== undefined && hoverThrust >= 0.05 && hoverThrust <= 0.9
    ? { kind: 'raw', hoverThrust }
    : undefined;
}
