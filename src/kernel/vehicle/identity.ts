import { decode } from '../mavlink/codec.js';
import { minimal } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { ROTORS } from '../mavlink/rotors.js';
import type { AutopilotName } from '../../schema/samples.js';
import { ardupilot } from './ardupilot.js';
import type { Autopilot } from './autopilot.js';
import { px4 } from './px4.js';

export const AUTOPILOTS: Readonly<Record<AutopilotName, Autopilot>> = { px4, ardupilot };

export interface Identity {
  autopilot: AutopilotName;
  systemId: number;
  componentId: number;
  /** MAV_TYPE, in lower case. */
  airframe: string;
  multicopter: boolean;
  /** 0 if the airframe's type doesn't say. */
  rotors: number;
}

const { MavAutopilot, MavType } = minimal;

const NAMES = new Map<number, AutopilotName>([
  [MavAutopilot.PX4, 'px4'],
  [MavAutopilot.ARDUPILOTMEGA, 'ardupilot'],
]);

/** These may name their autopilot's maker in a heartbeat, but fly nothing. */
const BYSTANDERS = new Set<number>([
  MavType.GCS,
  MavType.ANTENNA_TRACKER,
  MavType.ONBOARD_CONTROLLER,
  MavType.GIMBAL,
  MavType.CAMERA,
]);

export function airframeOf(mavType: number): Pick<Identity, 'airframe' | 'multicopter' | 'rotors'> {
  return {
    airframe: MavType[mavType]?.toLowerCase() ?? `type ${mavType}`,
    multicopter: ROTORS.has(mavType),
    rotors: ROTORS.get(mavType) ?? 0,
  };
}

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
    ...airframeOf(heartbeat.type),
  };
}
