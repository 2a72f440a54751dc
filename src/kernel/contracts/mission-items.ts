// What each item of a mission does to the path.
import { COMMAND_CLASSES } from '../mavlink/class-table.js';
import { decode } from '../mavlink/codec.js';
import { ardupilotmega, CMD, COMMANDS, common, MESSAGES } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import type { Payload } from '../../schema/contract.js';
import type { Flight } from '../step.js';
import type { MissionStep } from './memory.js';
import { datumOf } from './places.js';

/** They turn the vehicle or its camera, and go nowhere. */
export const POINTING_COMMANDS = [
  CMD.CONDITION_YAW,
  CMD.DO_SET_ROI,
  CMD.DO_SET_ROI_LOCATION,
  CMD.DO_SET_ROI_WPNEXT_OFFSET,
  CMD.DO_SET_ROI_NONE,
  CMD.DO_MOUNT_CONTROL,
];
/** Neither autopilot lets these drive a motor's output. A relay may fire a parachute, so it is none of them. */
export const PAYLOAD_COMMANDS = new Map<number, Payload>([
  [CMD.DO_GRIPPER, 'gripper'],
  [CMD.DO_SET_SERVO, 'servo'],
  [CMD.DO_REPEAT_SERVO, 'servo'],
  [CMD.DO_SET_ACTUATOR, 'servo'],
  [ardupilotmega.MavCmd.DO_SPRAYER, 'sprayer'],
  [CMD.DO_WINCH, 'winch'],
]);
const WAITS = [CMD.NAV_DELAY, CMD.CONDITION_DELAY, CMD.CONDITION_DISTANCE];
const PLACES = new Map<number, 'goto' | 'takeoff' | 'land'>([
  [CMD.NAV_WAYPOINT, 'goto'],
  [CMD.NAV_LOITER_TIME, 'goto'],
  [CMD.NAV_LOITER_UNLIM, 'goto'],
  [CMD.NAV_TAKEOFF, 'takeoff'],
  [CMD.NAV_LAND, 'land'],
]);
const FIRST_VERTICAL_SPEED_TYPE = 2;

/** MISSION_ITEM or MISSION_ITEM_INT. */
export function itemIn(frame: Frame) {
  const { x, y, z, ...item } = decode(MESSAGES.get(frame.messageId) as typeof common.MissionItemInt, frame);
  const perDegree = frame.messageId === common.MissionItemInt.MSG_ID ? 1e7 : 1;
  return { ...item, latitudeDeg: x / perDegree, longitudeDeg: y / perDegree, altitudeM: z };
}

/** PX4 takes every type of DO_CHANGE_SPEED for a speed over the ground. */
export const isVerticalSpeed = ({ autopilot }: Flight, speedType: number): boolean =>
  autopilot.quirks.limitsEverySpeed && speedType >= FIRST_VERTICAL_SPEED_TYPE;

export function stepOf(flight: Flight, item: ReturnType<typeof itemIn>): MissionStep {
  const { command, seq } = item;
  const { hasLegacyMissions } = flight.autopilot.quirks;
  // ArduCopter overwrites item 0 with home.
  if (seq === 0 && hasLegacyMissions) return { type: 'nothing' };
  if (command === CMD.NAV_RETURN_TO_LAUNCH) return { type: 'rtl' };
  if (command === CMD.DO_CHANGE_SPEED) {
    return { type: 'change_speed', isVertical: isVerticalSpeed(flight, item.param1), speedMps: item.param2 };
  }
  if ([...POINTING_COMMANDS, ...WAITS].includes(command) || COMMAND_CLASSES.get(command) === 'payload') {
    return { type: 'nothing' };
  }
  const needs = PAYLOAD_COMMANDS.get(command);
  if (needs) return { type: 'payload', needs };
  const [type, datum] = [PLACES.get(command), datumOf(item.frame)];
  if (!type) return { type: 'unchecked', what: COMMANDS.get(command) ?? `command ${command}` };
  if (!datum || !Number.isFinite(item.altitudeM)) {
    return { type: 'unchecked', what: 'a height that is not above home or sea level' };
  }
  // ArduCopter takes 0 for "as it was", and always takes off where it stands.
  const staysPut = !hasLegacyMissions
    ? type !== 'goto' && !(Math.abs(item.latitudeDeg) <= 90)
    : type === 'takeoff' || (item.latitudeDeg === 0 && item.longitudeDeg === 0);
  if (!staysPut && !(Math.abs(item.latitudeDeg) <= 90 && Math.abs(item.longitudeDeg) <= 180)) {
    return { type: 'unchecked', what: 'a place that is not on the globe' };
  }
  const [latitudeDeg, longitudeDeg] = staysPut ? [NaN, NaN] : [item.latitudeDeg, item.longitudeDeg];
  const keepsHeight = type === 'land' || (hasLegacyMissions && item.altitudeM === 0);
  return { type, latitudeDeg, longitudeDeg, altitudeM: keepsHeight ? NaN : item.altitudeM, datum };
}
