import { tiltOf } from '../../geometry/quaternion.js';
import type { LandedState, RadioSample, Sample } from '../../schema/samples.js';
import type { Parameters } from './autopilot.js';
import { checkClimb, checkedClimbMps, type ClimbCheck, disputes } from './climb-rate.js';
import {
  clearanceM,
  type Ground,
  NEAR_GROUND_M,
  newGround,
  takeRange,
  takeTerrain,
  verticalRangeM,
} from './ground.js';
import { type HoverThrust, unlearntHoverThrust } from './hover-thrust.js';
import { AUTOPILOTS, type Identity } from './identity.js';
import { type LinkClock, newLinkClock, noteBootTime, noteEcho, noteStamp, sentAtS } from './link-clock.js';
import { isWiringParameter } from '../mavlink/motors.js';

/** The last sample of a type, with the time at which it was true. */
type Latest<T extends Sample['type']> = (Extract<Sample, { type: T }> & { atS: number }) | undefined;

/** What telemetry says of the vehicle. Times ending in `S` are the kernel's. */
export interface VehicleState {
  identity: Identity;
  /** When the last one arrived, however old it was. */
  heartbeatS: number;
  armed: boolean;
  failsafe: boolean;
  mode: number;
  /** The mode last chosen by anyone but a failsafe, if known. */
  intendedMode: number | undefined;
  modeS: number;
  /** Its stamps have been seen to advance, so one that doesn't is a repeat. */
  clockRuns: boolean;
  /** The highest stamp of any attitude, on the autopilot's clock. */
  highestBootS?: number;
  clock: LinkClock;
  /** When the pilot's radio was last heard, first heard after a gap, and not reported lost. */
  radio: {
    heardS: number;
    foundS: number;
    soundS: number;
    isLost: boolean;
    hasSignal: boolean;
    lastPulsesUs?: readonly number[];
  };
  /** Either receiver has one. */
  hasFix: boolean;
  /** It has reported a global position since it was found. */
  wasOnGlobe: boolean;
  fixes: Partial<Record<number, boolean>>;
  /** The least that any motor's output has been, which tells DShot from PWM. */
  motorOutput: { least: number };

  landed: { state: LandedState; atS: number } | undefined;
  attitude: Latest<'attitude'>;
  attitudeTarget: Latest<'attitude_target'>;
  position: Latest<'position'>;
  global: Latest<'global'>;
  estimator: Latest<'estimator'>;
  home: Latest<'home'>;
  battery: Latest<'battery'>;
  parameters: Parameters;

  /** Above home, or above the take-off point where there is no global position. The last one known. */
  heightM: number | undefined;
  groundDownM: number;
  ground: Ground;
  climbCheck: (ClimbCheck & { atS: number }) | undefined;
  hoverThrust: HoverThrust;

  missionItems: number;
  /** The item that a mission would go on from. */
  missionIndex: number;
  /** Counts the answers to writes of the mission, so that a change by anyone shows. */
  missionWrites: { count: number; accepted: boolean };
  missionEndS: number;
  /** What the agent's last take-off command asked for, unless it left that to the autopilot. */
  takeoffAmslM: number | undefined;
}

const FRESH_S = 1;
const SILENCE_S = 3;
/** Longer than a heartbeat's period, so that a stalled uplink alone blinds nobody. */
const MAX_MODE_AGE_S = 1.5;

export function newVehicle(identity: Identity): VehicleState {
  return {
    identity,
    heartbeatS: -Infinity,
    armed: false,
    failsafe: false,
    mode: NaN,
    intendedMode: undefined,
    modeS: -Infinity,
    clockRuns: false,
    clock: newLinkClock(),
    radio: { heardS: -Infinity, foundS: -Infinity, soundS: -Infinity, isLost: false, hasSignal: false },
    hasFix: false,
    wasOnGlobe: false,
    fixes: {},
    motorOutput: { least: Infinity },
    landed: undefined,
    attitude: undefined,
    attitudeTarget: undefined,
    position: undefined,
    global: undefined,
    estimator: undefined,
    home: undefined,
    battery: undefined,
    parameters: {},
    heightM: undefined,
    groundDownM: 0,
    ground: newGround(),
    climbCheck: undefined,
    hoverThrust: unlearntHoverThrust(),
    missionItems: 0,
    missionIndex: 0,
    missionWrites: { count: 0, accepted: false },
    missionEndS: -Infinity,
    takeoffAmslM: undefined,
  };
}

/** ArduCopter reports 0, 0 while it has no position. */
export const isPlace = ({
  latitudeDeg,
  longitudeDeg,
}: {
  latitudeDeg: number;
  longitudeDeg: number;
}): boolean => latitudeDeg !== 0 || longitudeDeg !== 0;

/** The reading, unless it is missing or stale. */
export function fresh<T extends { atS: number }>(reading: T | undefined, nowS: number): T | undefined {
  return reading && nowS - reading.atS <= FRESH_S ? reading : undefined;
}

/** Undefined if the reading is missing or stale. */
export function freshTiltRad(
  reading: Latest<'attitude' | 'attitude_target'>,
  nowS: number,
): number | undefined {
  const current = fresh(reading, nowS);
  return current && tiltOf(current.attitude);
}

export const autopilotIsSilent = ({ heartbeatS }: VehicleState, nowS: number): boolean =>
  nowS - heartbeatS > SILENCE_S;

/** Telemetry is too old to show who has the vehicle now. */
export function isBlind({ modeS, clockRuns, clock }: VehicleState, nowS: number): boolean {
  return nowS - modeS > MAX_MODE_AGE_S || (clockRuns && nowS - clock.newestS > FRESH_S);
}

/** When a live sample that arrives now was true. */
export function dateSample({ clock, clockRuns }: VehicleState, sample: Sample, nowS: number): number {
  if (sample.type === 'attitude') noteBootTime(clock, sample.bootS, nowS);
  else if ('bootS' in sample) noteStamp(clock, sample.bootS, nowS);
  return clockRuns ? sentAtS(clock, nowS) : nowS;
}

/** Returns whether it answers one of our probes. The first shows how late the mode that is already known came. */
export function takeClockEcho(vehicle: VehicleState, sentNs: number, bootS: number, nowS: number): boolean {
  const { clock } = vehicle;
  const isFirst = clock.echoes.length === 0;
  if (!noteEcho(clock, sentNs, bootS, nowS)) return false;
  if (isFirst) vehicle.modeS -= clock.delayS;
  return true;
}

export function isOnGround(vehicle: VehicleState): boolean {
  return !vehicle.armed || vehicle.landed?.state === 'on_ground';
}

export const groundClearanceM = ({ ground, heightM }: VehicleState, nowS: number): number =>
  clearanceM(ground, heightM ?? 0, nowS);

/** Airborne, and away from the ground that tips a vehicle, pushes its air back and bends its compass. */
export function isAloft(vehicle: VehicleState, nowS: number): boolean {
  const isLanding = vehicle.landed?.state === 'landing';
  return !isOnGround(vehicle) && !isLanding && !(groundClearanceM(vehicle, nowS) < NEAR_GROUND_M);
}

export function estimatedClimbMps(vehicle: VehicleState, nowS: number): number {
  const local = -(fresh(vehicle.position, nowS)?.velocityNedMps[2] ?? NaN);
  return Number.isFinite(local) ? local : -(fresh(vehicle.global, nowS)?.velocityNedMps[2] ?? 0);
}

/** Always a number: with no source at all it is 0. */
export function climbMps(vehicle: VehicleState, nowS: number): number {
  return checkedClimbMps(fresh(vehicle.climbCheck, nowS), estimatedClimbMps(vehicle, nowS));
}

export function barometerDisputesClimb(vehicle: VehicleState, nowS: number): boolean {
  return disputes(fresh(vehicle.climbCheck, nowS));
}

/**
 * Whether a sample says nothing new, and so must not count as fresh. Under rate control PX4 repeats its
 * last attitude target for ever, with the old stamp.
 */
export function isRedundant(vehicle: VehicleState, sample: Sample, nowS: number): boolean {
  const { clockRuns, attitude, attitudeTarget, position } = vehicle;
  switch (sample.type) {
    case 'attitude':
      return clockRuns && sample.bootS === attitude?.bootS;
    case 'attitude_target':
      return clockRuns && (sample.setS ?? 0) > 0 && sample.setS === attitudeTarget?.setS;
    case 'position':
      // PX4 sends each position twice, once with its quality.
      if (!sample.quality && fresh(position, nowS)?.quality) return true;
      if (sample.quality && !position?.quality) return false;
      return clockRuns && sample.bootS > 0 && sample.bootS === position?.bootS;
    default:
      return false;
  }
}

function updateLocalHeight(vehicle: VehicleState, downM: number, nowS: number): void {
  if (!Number.isFinite(downM)) return;
  // ArduCopter stops its local position without GPS, and PX4 its global one. Each keeps the other's datum.
  const global = fresh(vehicle.global, nowS);
  if (global) vehicle.groundDownM = downM + global.altitudeAboveHomeM;
  else if (vehicle.landed?.state === 'on_ground') vehicle.groundDownM = downM;
  vehicle.heightM = vehicle.groundDownM - downM;
}

/** Many receivers show their failsafe only by a signal that has fallen to 0. Others never give one. */
function hearRadio({ radio, identity, parameters }: VehicleState, sample: RadioSample, atS: number): void {
  const { pulsesUs, signal } = sample;
  const { radio: layout } = AUTOPILOTS[identity.autopilot];
  const positionsIn = (pulses: readonly number[] = []) =>
    layout
      .switchesIn(parameters, pulses)
      ?.map(({ position }) => position)
      .join();
  // A lost receiver's switches stand still. The word that it is back may come a second after the pilot's choice.
  if (radio.isLost && ![undefined, positionsIn(radio.lastPulsesUs)].includes(positionsIn(pulsesUs)))
    radio.isLost = false;
  radio.lastPulsesUs = pulsesUs;
  radio.hasSignal ||= (signal ?? 0) > 0;
  if (pulsesUs.length === 0 || radio.isLost || (radio.hasSignal && signal === 0)) return;
  if (atS - radio.heardS > FRESH_S) radio.foundS = atS;
  radio.heardS = atS;
}

/** `nowS` is when the sample was true. */
export function applySample(vehicle: VehicleState, sample: Sample, nowS: number): void {
  switch (sample.type) {
    case 'heartbeat':
      vehicle.armed = sample.armed;
      vehicle.failsafe = sample.failsafe;
      vehicle.mode = sample.mode;
      if (!sample.failsafe) vehicle.intendedMode = sample.mode;
      vehicle.modeS = nowS;
      return;
    case 'mode':
      vehicle.failsafe ||= vehicle.armed && sample.mode !== sample.intendedMode;
      vehicle.mode = sample.mode;
      vehicle.intendedMode = sample.intendedMode;
      vehicle.modeS = nowS;
      return;
    case 'landed':
      vehicle.landed = { state: sample.state, atS: nowS };
      return;
    case 'attitude':
      vehicle.clockRuns ||= sample.bootS > (vehicle.attitude?.bootS ?? NaN);
      vehicle.highestBootS = Math.max(vehicle.highestBootS ?? 0, sample.bootS);
      vehicle.attitude = { atS: nowS, ...sample };
      return;
    case 'attitude_target':
      vehicle.attitudeTarget = { atS: nowS, ...sample };
      return;
    case 'position':
      vehicle.position = { atS: nowS, ...sample };
      updateLocalHeight(vehicle, sample.positionNedM[2], nowS);
      return;
    case 'global':
      vehicle.global = { atS: nowS, ...sample };
      vehicle.wasOnGlobe ||= isPlace(sample);
      vehicle.heightM = sample.altitudeAboveHomeM;
      return;
    case 'estimator':
      vehicle.estimator = { atS: nowS, ...sample };
      return;
    case 'home':
      vehicle.home = { atS: nowS, ...sample };
      return;
    case 'battery':
      vehicle.battery = { atS: nowS, ...sample };
      vehicle.radio.isLost = sample.radioIsLost === true;
      if (!vehicle.radio.isLost) vehicle.radio.soundS = nowS;
      return;
    case 'radio':
      hearRadio(vehicle, sample, nowS);
      return;
    case 'barometer': {
      const check = checkClimb(vehicle.climbCheck, sample, estimatedClimbMps(vehicle, nowS));
      vehicle.climbCheck = check && { atS: nowS, ...check };
      return;
    }
    case 'parameter': {
      const { parameters, ownReturn, gpsSwitch, radio, sticks, wiring } =
        AUTOPILOTS[vehicle.identity.autopilot];
      const { name } = sample;
      const wanted = [
        ...parameters,
        ...ownReturn.parameters,
        gpsSwitch.parameter,
        ...radio.parameters(vehicle.parameters),
      ];
      const isOfSticks = sticks.parameters.includes(name);
      const isOfWiring = isWiringParameter(name);
      const isBytewise =
        radio.isBytewise(name) || (isOfSticks && sticks.isBytewise) || (isOfWiring && wiring.isBytewise);
      const value = isBytewise ? sample.bits : sample.value;
      if ((isOfSticks || isOfWiring || wanted.includes(name)) && Number.isFinite(value))
        vehicle.parameters[name] = value;
      return;
    }
    case 'mission_length':
      vehicle.missionItems = sample.items;
      vehicle.missionIndex = sample.current ?? 0;
      return;
    case 'mission_answer':
      vehicle.missionWrites = { count: vehicle.missionWrites.count + 1, accepted: sample.accepted };
      return;
    case 'mission_item_reached':
      if (sample.index === vehicle.missionItems - 1) vehicle.missionEndS = nowS;
      return;
    case 'gps':
      vehicle.fixes[sample.receiver ?? 0] = sample.hasFix;
      vehicle.hasFix = Object.values(vehicle.fixes).includes(true);
      return;
    case 'range':
    case 'terrain': {
      const where = { heightM: vehicle.heightM ?? 0, isOnGround: isOnGround(vehicle), nowS };
      if (sample.type === 'terrain') takeTerrain(vehicle.ground, sample.heightM, where);
      else takeRange(vehicle.ground, verticalRangeM(sample.distanceM, vehicle.attitude?.attitude), where);
      return;
    }
    case 'imu':
    case 'flow':
    case 'vision':
    case 'interference':
    case 'vibration':
    case 'outputs':
    case 'motors':
    case 'clock':
      return;
  }
}

/** Only a memo, since every frame of an agent asks. */
const notEmpty = new WeakSet<object>();

/** The autopilot has answered a request, so the uplink has worked. */
export function hasParameters({ parameters }: VehicleState): boolean {
  if (!notEmpty.has(parameters) && Object.keys(parameters).length > 0) notEmpty.add(parameters);
  return notEmpty.has(parameters);
}
