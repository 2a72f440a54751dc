// Why the autopilot won't arm, in its own account. PX4 sends texts only to a ground station, which the guard
// never claims to be, so its events and its sensors' health are read too.
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { complaintIn, EVENT_ID } from './px4-events.js';

export interface Complaints {
  /** Each stands in the way of arming. */
  faults: string[];
  /** These may be of another mode, or only warn. */
  doubts: string[];
  /** The bits of SYS_STATUS that are enabled and not healthy. */
  unhealthy: number;
}

export const newComplaints = (): Complaints => ({ faults: [], doubts: [], unhealthy: 0 });

const MAX_COMPLAINTS = 8;
const COMPLAINT = /^(PreArm|Arm|Arming denied|Preflight Fail)\b/i;
/** PX4's, beside the events that give the cause. */
const GENERAL = /Resolve system health/;

const SENSOR = common.MavSysStatusSensor;
const SENSOR_WORDS: readonly (readonly [bits: number, words: string])[] = [
  [SENSOR.SENSOR_3D_GYRO | SENSOR.SENSOR_3D_GYRO2, 'gyro'],
  [SENSOR.SENSOR_3D_ACCEL | SENSOR.SENSOR_3D_ACCEL2, 'accelerometer'],
  [SENSOR.SENSOR_3D_MAG | SENSOR.SENSOR_3D_MAG2, 'compass (magnetometer)'],
  [SENSOR.SENSOR_ABSOLUTE_PRESSURE, 'barometer'],
  [SENSOR.SENSOR_GPS, 'GPS'],
  [SENSOR.SENSOR_OPTICAL_FLOW, 'optical flow'],
  [SENSOR.SENSOR_VISION_POSITION, 'vision'],
  [SENSOR.SENSOR_LASER_POSITION, 'rangefinder'],
  [SENSOR.SENSOR_MOTOR_OUTPUTS | SENSOR.SENSOR_PROPULSION, 'motors'],
  [SENSOR.SENSOR_RC_RECEIVER, 'RC receiver'],
  [SENSOR.GEOFENCE, 'geofence'],
  [SENSOR.AHRS, 'attitude estimate'],
  [SENSOR.TERRAIN, 'terrain data'],
  [SENSOR.LOGGING, 'logging'],
  [SENSOR.SENSOR_BATTERY, 'battery'],
  [SENSOR.SENSOR_PROXIMITY, 'proximity sensor'],
];

function note(list: string[], words: string): void {
  if (!list.includes(words) && list.length < MAX_COMPLAINTS) list.push(words);
}

/** Call with each of the autopilot's frames while it is asked to arm. */
export function hearComplaint(complaints: Complaints, frame: Frame): void {
  if (frame.messageId === common.StatusText.MSG_ID) {
    const text = decode(common.StatusText, frame).text.trim();
    if (COMPLAINT.test(text) && !GENERAL.test(text)) note(complaints.faults, text);
  } else if (frame.messageId === common.SysStatus.MSG_ID) {
    const { onboardControlSensorsEnabled, onboardControlSensorsHealth } = decode(common.SysStatus, frame);
    complaints.unhealthy = onboardControlSensorsEnabled & ~onboardControlSensorsHealth;
  } else if (frame.messageId === EVENT_ID) {
    const complaint = complaintIn(frame);
    if (complaint) note(complaint.barsArming ? complaints.faults : complaints.doubts, complaint.words);
  }
}

export function complaintsInWords({ faults, doubts, unhealthy }: Complaints): string {
  const sensors = SENSOR_WORDS.flatMap(([bits, words]) => (unhealthy & bits ? words : []));
  const all = [
    ...(faults.length > 0 ? faults : doubts),
    ...(sensors.length > 0 ? [`unhealthy: ${sensors.join(', ')}`] : []),
  ];
  return all.join('; ') || 'it gave no reason';
}
