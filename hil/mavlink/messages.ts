import { common, minimal, type MavLinkData } from 'node-mavlink';
import type { Quaternion } from '../../src/geometry/quaternion.js';
import type { Vector3 } from '../../src/geometry/vector.js';
import { toGeo } from '../../src/sim/physics/geodesy.js';

export interface Address {
  readonly system: number;
  readonly component: number;
}

/** A command's parameters, from the first. The rest are 0. */
export type Params = readonly number[];

const { MavCmd, MavFrame } = common;

// A target's mask names the fields to ignore.
const USE_POSITION = 0b1101_1111_1000;
const USE_VELOCITY_AND_YAW = 0b1001_1100_0111;
const USE_ATTITUDE_AND_RATES = 0;
const USE_RATES = 128;
const CHANGE_MODE = 1;
const FORCE = 21196;

/** node-mavlink types a bitmask as the enum of its single bits, so any number must do for one. */
type Fields<T> = { [Name in keyof T]?: T[Name] extends number ? number : T[Name] };

export function build<T extends MavLinkData>(type: new () => T, fields: Fields<T> = {}): T {
  return Object.assign(new type(), fields);
}

export function heartbeat(type: minimal.MavType): MavLinkData {
  return build(minimal.Heartbeat, {
    type,
    autopilot: minimal.MavAutopilot.INVALID,
    systemStatus: minimal.MavState.ACTIVE,
    mavlinkVersion: 3,
  });
}

export function command(id: common.MavCmd, params: Params = []): common.CommandLong {
  const [_param1 = 0, _param2 = 0, _param3 = 0, _param4 = 0, _param5 = 0, _param6 = 0, _param7 = 0] = params;
  return build(common.CommandLong, {
    command: id,
    _param1,
    _param2,
    _param3,
    _param4,
    _param5,
    _param6,
    _param7,
  });
}

export const arm = (): MavLinkData => command(MavCmd.COMPONENT_ARM_DISARM, [1]);
export const forcedDisarm = (): MavLinkData => command(MavCmd.COMPONENT_ARM_DISARM, [0, FORCE]);

export function velocityTarget([vx, vy, vz]: Vector3, yaw: number): MavLinkData {
  const form = { coordinateFrame: MavFrame.LOCAL_NED, typeMask: USE_VELOCITY_AND_YAW };
  return build(common.SetPositionTargetLocalNed, { ...form, vx, vy, vz, yaw });
}

export function positionTarget([x, y, z]: Vector3): MavLinkData {
  const form = { coordinateFrame: MavFrame.LOCAL_NED, typeMask: USE_POSITION };
  return build(common.SetPositionTargetLocalNed, { ...form, x, y, z });
}

export function attitudeTarget(attitude: Quaternion, thrust: number, bodyYawRate = 0): MavLinkData {
  return build(common.SetAttitudeTarget, {
    typeMask: USE_ATTITUDE_AND_RATES,
    q: [...attitude],
    thrust,
    bodyYawRate,
  });
}

export function yawRateTarget(bodyYawRate: number, thrust: number): MavLinkData {
  return build(common.SetAttitudeTarget, { typeMask: USE_RATES, q: [1, 0, 0, 0], thrust, bodyYawRate });
}

/** Flies there, and changes the mode to do so. */
export function reposition(positionNedM: Vector3): MavLinkData {
  return build(common.CommandInt, {
    command: MavCmd.DO_REPOSITION,
    frame: MavFrame.GLOBAL,
    _param1: -1,
    _param2: CHANGE_MODE,
    _param4: NaN,
    _param5: degreesE7(toGeo(positionNedM).latitudeDeg),
    _param6: degreesE7(toGeo(positionNedM).longitudeDeg),
    _param7: toGeo(positionNedM).altitudeMslM,
  });
}

export function waypoint(positionNedM: Vector3, seq: number, current = 0): common.MissionItemInt {
  return build(common.MissionItemInt, {
    seq,
    current,
    command: MavCmd.NAV_WAYPOINT,
    frame: MavFrame.GLOBAL_RELATIVE_ALT,
    autocontinue: 1,
    param4: NaN,
    x: degreesE7(toGeo(positionNedM).latitudeDeg),
    y: degreesE7(toGeo(positionNedM).longitudeDeg),
    z: -positionNedM[2],
  });
}

export function setParameter(paramId: string, paramValue: number): MavLinkData {
  return build(common.ParamSet, { paramId, paramValue, paramType: common.MavParamType.REAL32 });
}

export const degreesE7 = (angleDeg: number): number => Math.round(angleDeg * 1e7);
