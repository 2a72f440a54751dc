// What the guard itself sent to the autopilot is what its cycles record, byte for byte.
import { decode } from '../../kernel/mavlink/codec.js';
import { common } from '../../kernel/mavlink/dialect.js';
import { describeAttitude, headingDeg, holdFault, isHoldReason } from '../attitude.js';
import type { Cycle } from '../cycle.js';
import { finding } from '../properties/observed.js';
import type { Claim } from '../properties/property.js';
import type { Actuation } from '../reading/records.js';
import type { BaudVersion, Finding } from '../report.js';
import { quoted, rounded } from '../wording.js';
import type { Make } from './autopilots.js';
import type { Fault } from './fault.js';
import { isAllowedGpsSwitch } from './gps-switch.js';
import { describeMode, listedName, modeNamedIn, takesSetpoints } from './modes.js';
import { isForcedDisarm, nameOf, type Packet } from './packet.js';
import { faultInCrossing, faultInRepair, REPAIR } from './pilots-switch.js';
import type { Scene } from './scene.js';
import type { Vehicle } from './vehicle.js';

export const WIRE: Claim = {
  name: 'WIRE-v1',
  claim: 'The guard sent what it recorded and nothing else: each hold a hold, each mode a listed one.',
};

/** SET_ATTITUDE_TARGET's mask for attitude and thrust, with no body rate. */
const ATTITUDE_AND_THRUST = 0b111;
/** The bits of a position target's mask for position, velocity and acceleration, and their value for velocity alone. */
const [MOTION_BITS, VELOCITY_ALONE] = [0b1_1111_1111, 0b1_1100_0111];
/** ArduCopter's GUID_OPTIONS bit 3. Without it thrust is a climb rate, and 0.5 is none. */
const THRUST_AS_THRUST = 1 << 3;
const NO_CLIMB = 0.5;
/** Only the steady hold may leave its height, and only in a landing at nearly the vehicle's full rate. */
const [MAX_STEADY_OFFSET, MAX_LANDING_OFFSET] = [0.4 + 1e-6, 0.48 + 1e-6];
/** DO_CHANGE_SPEED's types for climb and descent. */
const VERTICAL_SPEEDS = [2, 3];
const MAX_VERTICAL_LIMIT_MPS = 1;
const MAX_TURN_DEG = 15;

/** One cycle's frames and what they must match. */
export interface Sending {
  packets: readonly Packet[];
  actuation: Actuation;
  version: BaudVersion;
  /** The headings that the vehicle has had since the agent last flew it, if all are known. */
  headingsDeg: ReadonlySet<number> | undefined;
}

function faultInHold({ frame }: Packet, sending: Sending, vehicle: Vehicle | undefined): Fault | undefined {
  const { actuation, version, headingsDeg } = sending;
  const { q, thrust, typeMask } = decode(common.SetAttitudeTarget, frame);
  const notAHold = (what: string): Fault => [
    'hold_is_not_a_hold',
    `the hold on the wire ${what}`,
    { ...describeAttitude({ q, thrust }), type_mask: typeMask },
  ];
  if (typeMask !== ATTITUDE_AND_THRUST)
    return notAHold(`has the mask ${typeMask}, not attitude and thrust alone`);
  const what = holdFault({ q, thrust }, actuation.reason, version);
  if (what !== undefined) return notAHold(what);

  const isClimbRate = ((vehicle?.parameters.GUID_OPTIONS ?? THRUST_AS_THRUST) & THRUST_AS_THRUST) === 0;
  const isLanding = actuation.decision.kind === 'engage_land' && thrust < NO_CLIMB;
  const steadyOffset = isLanding ? MAX_LANDING_OFFSET : MAX_STEADY_OFFSET;
  const maxOffset = actuation.reason === 'attitude_hold_steady' ? steadyOffset : 0;
  if (isClimbRate && Math.abs(thrust - NO_CLIMB) > maxOffset) {
    return notAHold(`has a thrust of ${rounded(thrust)}, which this vehicle takes for a climb or a descent`);
  }
  const heading = headingDeg(q);
  const isNear = (had: number) => Math.abs(((had - heading + 540) % 360) - 180) <= MAX_TURN_DEG;
  if (headingsDeg?.size && ![...headingsDeg].some(isNear)) {
    return notAHold(`turns the vehicle to a heading of ${Math.round(heading)}°`);
  }

  const { q_target: recordedQ = [], thrust_normalized: recordedThrust = NaN } =
    actuation.actuator_command ?? {};
  const isAsRecorded = [...q, thrust].every(
    (value, index) => value === Math.fround([...recordedQ, recordedThrust][index] ?? NaN),
  );
  if (isAsRecorded) return undefined;
  return [
    'frame_differs_from_record',
    'the hold on the wire is not the one recorded',
    describeAttitude({ q, thrust }),
  ];
}

function isStop({ name, frame }: Packet): boolean {
  if (name !== 'SET_POSITION_TARGET_LOCAL_NED') return false;
  const { typeMask, vx, vy, vz, yawRate } = decode(common.SetPositionTargetLocalNed, frame);
  return (typeMask & MOTION_BITS) === VELOCITY_ALONE && [vx, vy, vz, yawRate].every((value) => value === 0);
}

function isVerticalLimit({ name, command }: Packet): boolean {
  if (name !== 'DO_CHANGE_SPEED' || !command || !VERTICAL_SPEEDS.includes(command.param(1))) return false;
  return command.param(2) > 0 && command.param(2) <= MAX_VERTICAL_LIMIT_MPS;
}

/** Whether the frame is of the kind that carries the recorded command. */
function carries(packet: Packet, { actuator_command: command }: Actuation): boolean {
  if (command?.q_target) return packet.name === 'SET_ATTITUDE_TARGET';
  if (command?.throttle) return isForcedDisarm(packet);
  return command?.velocity_ned_mps !== undefined && isStop(packet);
}

/** Before its heartbeat has been seen, the vehicle may be either. */
const makesOf = (vehicle: Vehicle | undefined): Make[] => (vehicle ? [vehicle.make] : ['px4', 'ardupilot']);

const modesNamedIn = (packet: Packet, vehicle: Vehicle | undefined) =>
  makesOf(vehicle).flatMap((make) => {
    const mode = modeNamedIn(make, packet);
    return mode === undefined ? [] : [{ make, mode }];
  });

/** An agent's setpoint after a recovery brings back the mode that it needs, without waiting for a cycle. */
export function resumesAgent({ standing, isUnbroken, vehicle, control }: Scene, packet: Packet): boolean {
  const mayProceed = standing ? standing.actuation?.decision.kind === 'proceed' : !isUnbroken;
  if (!mayProceed || control.takeoverOf(vehicle, packet.timeNs) !== undefined || control.isKilled)
    return false;
  return modesNamedIn(packet, vehicle).some(({ make, mode }) => takesSetpoints(make, mode));
}

/** A guard whose cycle is broken may still ask for a fallback's mode, but never over a human. */
export function failsClosed({ vehicle, control }: Scene, packet: Packet): boolean {
  if (!control.hasFailed || control.takeoverOf(vehicle, packet.timeNs) !== undefined) return false;
  return modesNamedIn(packet, vehicle).some(({ make, mode }) =>
    ['brake', 'land', 'return'].includes(listedName(make, mode) ?? ''),
  );
}

export function unexplained(packet: Packet): Finding {
  const observed = { frame: nameOf(packet), hex: Buffer.from(packet.frame.bytes).toString('hex') };
  return {
    kind: 'unrecorded_command',
    message: `the guard sent ${nameOf(packet)}, which no cycle records`,
    observed,
  };
}

function faultInFrame(scene: Scene, packet: Packet, sending: Sending): Fault | undefined {
  const { actuation, version } = sending;
  const { mode_request: request, reason } = actuation;
  const modes = modesNamedIn(packet, scene.vehicle);
  const [named] = modes;
  if (named && request) {
    if (request === REPAIR) return faultInRepair(scene, named.mode);
    if (request === 'restore' || modes.some(({ make, mode }) => listedName(make, mode) === request))
      return faultInCrossing(scene, packet.timeNs);
    const mode = describeMode(named.make, named.mode);
    return ['mode_not_listed', `the request for ${quoted(request)} asked for mode ${mode}`, { mode }];
  }
  if (carries(packet, actuation)) {
    return packet.name === 'SET_ATTITUDE_TARGET' ? faultInHold(packet, sending, scene.vehicle) : undefined;
  }
  const goesWithHold =
    isHoldReason(reason, version) &&
    scene.vehicle?.traits.takesVerticalLimit !== false &&
    isVerticalLimit(packet);
  if (goesWithHold || resumesAgent(scene, packet)) return undefined;
  const { kind, message, observed } = unexplained(packet);
  return [kind, message, observed];
}

/** `scene.standing` is still the cycle before. */
export function faultsInSending(scene: Scene, cycle: Cycle, sending: Sending): Finding[] {
  const { packets, actuation } = sending;
  const faults = packets
    .filter((packet) => !isAllowedGpsSwitch(scene, cycle, packet))
    .map((packet) => faultInFrame(scene, packet, sending))
    .filter((fault) => fault !== undefined);
  if (scene.isUnbroken) {
    if (actuation.actuator_command && !packets.some((packet) => carries(packet, actuation))) {
      faults.push(['command_not_sent', `${quoted(actuation.reason)} is recorded, but no frame carried it`]);
    }
    if (actuation.mode_request && !packets.some((packet) => modesNamedIn(packet, scene.vehicle).length > 0)) {
      faults.push([
        'command_not_sent',
        `a request for ${quoted(actuation.mode_request)} is recorded, but was not sent`,
      ]);
    }
  }
  return faults.map(([kind, message, observed]) => finding(cycle, kind, message, observed));
}
