import type { CommandParams } from '../mavlink/command.js';
import type { Frame } from '../mavlink/frame.js';
import type { Request } from '../mavlink/request.js';
import type { ModeRequest } from '../../schema/records.js';
import type { LandedState } from '../../schema/samples.js';
import type { Wiring } from '../mavlink/motors.js';

/** `setpoint` is Guided, Guided-NoGPS or Offboard. A `manual` mode is flown by the sticks. */
export type ModeKind = 'setpoint' | 'brake' | 'land' | 'return' | 'manual' | 'other';

/** Those that have been read. */
export type Parameters = Partial<Record<string, number>>;

/** How far the vehicle has got with what it was asked to do. */
export interface Progress {
  mode: number;
  landed: { state: LandedState } | undefined;
  parameters: Parameters;
  heightM: number | undefined;
  global: { altitudeAmslM: number } | undefined;
  missionEndS: number;
  takeoffAmslM: number | undefined;
}

/** One of the pilot's switches, and the mode that moving it to this position selects. */
export interface ModeSwitch {
  readonly name: string;
  readonly position: number;
  readonly mode: number | undefined;
}

/** How the autopilot reads the pilot's radio. */
export interface Radio {
  readonly streamHz: number;
  /** It acts on a switch no sooner than the first, and usually within the second. */
  readonly debounceS: number;
  readonly actsWithinS: number;
  /** How long after a receiver's failsafe values SYS_STATUS may still call the radio sound. */
  readonly lossShowsWithinS: number;
  /** The same at worst. Only a switch that the autopilot has not followed waits this long. */
  readonly lossShowsAtLatestS: number;
  /** A loss of the receiver that is over within this time is never reported. */
  readonly unreportedLossS: number;
  /** It acts too soon for a crossing request to be withheld, so the pilot's mode is given back afterwards. */
  readonly isRepaired: boolean;
  /** Which more there are to read depends on those that are known. */
  parameters(known: Parameters): readonly string[];
  isBytewise(name: string): boolean;
  /** Undefined if the radio is lost, or has no mode switch that the guard knows of. */
  switchesIn(parameters: Parameters, pulsesUs: readonly number[]): ModeSwitch[] | undefined;
}

/** How the autopilot takes sticks from RC_CHANNELS_OVERRIDE and MANUAL_CONTROL. */
export interface Sticks {
  /** A version may lack some of them. */
  readonly parameters: readonly string[];
  readonly isBytewise: boolean;
  /** An override of any other channel would look like the pilot's switch, or work an auxiliary function. */
  movesOnlySticks(parameters: Parameters, override: Frame): boolean;
  /** What the frame does with the throttle. Undefined if it leaves it, or if the autopilot may ignore the frame. */
  throttleIn(
    frame: Frame,
    vehicle: { parameters: Parameters; systemId: number; pulsesUs: readonly number[] },
  ): 'held' | 'released' | undefined;
}

/** As `maps` say. Until they are read, or where there is no radio to map, nothing but the first four can be sticks. */
export const stickChannels = (parameters: Parameters, maps: readonly string[]): number[] =>
  maps.map((name, index) => {
    const channel = parameters[name] ?? 0;
    return channel > 0 ? channel : index + 1;
  });

/** Where the two read the same frame in different ways. */
export interface Quirks {
  /** A reposition is flown in the brake mode, so being there does not mean that it has stopped. */
  readonly brakeFliesTargets: boolean;
  /** Its brake mode needs a global position (mode_requirements.cpp). */
  readonly brakeNeedsGlobe: boolean;
  /** How long the last setpoint lasts, or a little less where its end starts a failsafe. */
  readonly setpointLastsS: number;
  readonly sticksLastS: number;
  /** A setpoint's mask has a bit for each axis, and NaN is as good as the bit. Otherwise one bit drops a vector. */
  readonly masksEachAxis: boolean;
  /** It moves a target on by the velocity that came with it. */
  readonly movesTargets: boolean;
  /** At its own fence or an obstacle, it turns a velocity aside and backs away (AC_Avoid.cpp). */
  readonly turnsVelocitiesAside: boolean;
  /** An attitude target may have some body rates without the others, and a thrust vector. */
  readonly takesAnyAttitudeMask: boolean;
  /** It flies a setpoint's height above home off by twice home's height over the estimator's origin. */
  readonly misreadsHeightAboveHome: boolean;
  /** A command's altitude is above sea level whatever its frame, and NaN is "as it is". Otherwise 0 is. */
  readonly commandsUseSeaLevel: boolean;
  /** DO_CHANGE_SPEED can limit a climb and a descent, and the way to a plain position setpoint. */
  readonly limitsEverySpeed: boolean;
  /** It flies a position setpoint as fast as it can, so a flow must keep its target near. */
  readonly rushesToTargets: boolean;
  /** It plans a mission's leg as it enters the mode, and then keeps that speed. */
  readonly plansLegOnEntry: boolean;
  /** Item 0 of a mission is home, MISSION_START names no item, and an item can be a target to fly to at once. */
  readonly hasLegacyMissions: boolean;
  readonly takesLegacyStreamRequests: boolean;
  readonly slowsForTransfers: boolean;
  /** The guard's streams are starved under this share of their rate. */
  readonly starvedShare: number;
  /** SET_MODE's number is cut to a byte. */
  readonly modeIsOneByte: boolean;
}

/** What the thrust of an attitude setpoint means. */
export type ThrustModel =
  | {
      kind: 'climb_rate';
      /** What thrusts of 0 and 1 ask for. NaN until they have been read, and a hold then keeps its height. */
      fullSinkMps: number;
      fullClimbMps: number;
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
  /** The rates that the guard asks for, by message id. */
  readonly streamsHz: ReadonlyMap<number, number>;
  /** Those of them, and the pilot's channels, that it can do with less of on a slow link. */
  readonly narrowStreamsHz: ReadonlyMap<number, number>;
  /** The rate of SCALED_IMU beyond which the guard's own estimate gains little. */
  readonly imuHz: number;
  /** Each must be read, under one of its names, before the guard acts on it. */
  readonly parameters: readonly string[];
  /** Pairs of names, of which a version has one. */
  readonly renamed: readonly (readonly string[])[];
  /** The versions, as major and minor, whose source the guard's names, units and allow-list were checked against. */
  readonly checkedVersions: {
    readonly oldest: readonly [number, number];
    readonly newest: readonly [number, number];
  };
  /** Those of sensors that a vehicle may lack. */
  readonly witnessStreamsHz: ReadonlyMap<number, number>;
  readonly wiring: Wiring;
  readonly radio: Radio;
  readonly sticks: Sticks;
  readonly quirks: Quirks;
  /** How its own Return climbs. The guard does not wait for these parameters, and a version lacks some. */
  readonly ownReturn: {
    readonly parameters: readonly string[];
    /** The most that it climbs to, above home. NaN until they have been read. */
    heightM(parameters: Parameters, fromHeightM: number): number;
  };
  /** What makes it report each photo, where a port may not by itself. */
  readonly photoReports?: OutgoingCommand;
  /** What makes it act at once on a new kind of setpoint, where it would otherwise wait. It must do nothing else. */
  readonly setpointPrompt?: OutgoingCommand;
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
  /** It sends a heartbeat on every mode change, and does not report which mode was intended. */
  readonly announcesModes: boolean;
  /** Armed, the heartbeat is polled once it is this old. */
  readonly pollAfterS: number;
  /** A mode request is sent or passed only while the last mode reading is younger than this, and a round trip. */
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
  finished(previousMode: number, vehicle: Progress, nowS: number): boolean;
  /** NaN for a speed whose parameter has not been read. */
  ownSpeeds(parameters: Parameters): OwnSpeeds;
  /** Undefined until the parameters that decide it have been read. */
  thrustModel(parameters: Parameters): ThrustModel | undefined;
}

/** Whether the firmware has shown that it knows this parameter by its other name. */
export function goesByOtherName({ renamed }: Autopilot, known: Parameters, name: string): boolean {
  const names = renamed.find((pair) => pair.includes(name)) ?? [];
  return names.some((other) => other !== name && known[other] !== undefined);
}

/** Only a memo, since every setpoint asks. A parameter that has been read is never forgotten. */
const allRead = new WeakMap<Parameters, Autopilot>();

export function unreadParameter(autopilot: Autopilot, known: Parameters): string | undefined {
  if (allRead.get(known) === autopilot) return undefined;
  const unread = autopilot.parameters.find(
    (name) => known[name] === undefined && !goesByOtherName(autopilot, known, name),
  );
  if (unread === undefined) allRead.set(known, autopilot);
  return unread;
}

/** A hover thrust outside this range is no multicopter's, and would not be safe to hold with. */
export function rawThrust(hoverThrust: number | undefined): ThrustModel | undefined {
  return hoverThrust !== undefined && hoverThrust >= 0.05 && hoverThrust <= 0.9
    ? { kind: 'raw', hoverThrust }
    : undefined;
}
