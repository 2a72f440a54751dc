import { decode } from '../mavlink/codec.js';
import { minimal } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { ardupilot } from './ardupilot.js';
import type { Autopilot, AutopilotName } from './autopilot.js';
import { px4 } from './px4.js';

export const AUTOPILOTS: Readonly<Record<AutopilotName, Autopilot>> = { px4, ardupilot };

export interface Identity {
  autopilot: AutopilotName;
  systemId: number;
  componentId: number;
  /** MAV_TYPE, in lower case. */
  airframe: string;
  multicopter: boolean;
}

const { MavAutopilot, MavType } = minimal;

const NAMES = new Map<number, AutopilotName>([
  [MavAutopilot.PX4, 'px4'],
  [MavAutopilot.ARDUPILOTMEGA, 'ardupilot'],
]);

const MULTICOPTERS = new Set<number>([
  MavType.TRICOPTER,
  MavType.QUADROTOR,
  MavType.HEXAROTOR,
  MavType.OCTOROTOR,
  MavType.DECAROTOR,
  MavType.DODECAROTOR,
  MavType.GENERIC_MULTIROTOR,
]);

/** These may name their autopilot's maker in a heartbeat, but fly nothing. */
const BYSTANDERS = new Set<number>([
  MavType.GCS,
  MavType.ANTENNA_TRACKER,
  MavType.ONBOARD_CONTROLLER,
  MavType.GIMBAL,
  MavType.CAMERA,
]);

/** The vehicle that a frame announces, if it is the heartbeat of a PX4 or ArduPilot vehicle. */
export function identify(frame: Frame): Identity | undefined {
  if (frame.messageId !== minimal.Heartbeat.MSG_ID) return undefined;
  const heartbeat = decode(minimal.Heartbeat, frame);
  const autopilot = NAMES.get(heartbeat.autopilot);
  if (!autopilot || BYSTANDERS.has(heartbeat.type)) return undefined;
  return {
    autopilot,
    systemId: frame.systemId,
    componentId: frame.componentId,
    airframe: MavType[heartbeat.type]?.toLowerCase() ?? `type ${heartbeat.type}`,
    multicopter: MULTICOPTERS.has(heartbeat.type),
  };
}
