// What an advisory says. A ground station shows 31 letters of the message, and as many of the check's first clause.
import type { Prediction } from '../../schema/records.js';

export interface Advice {
  message: string;
  check: string;
}

/** One advisory is open for each of these at most, however many predictions miss. */
export const ADVICE = {
  compass: {
    message: 'the compass is disturbed',
    check: 'check for metal or power wires; keep them away from the compass, and calibrate it',
  },
  height: {
    message: 'the height sensors disagree',
    check: 'check the barometer for drafts; shield it from wind and sun, and keep extra clearance',
  },
  gps: {
    message: 'the GPS position is unsteady',
    check: "check the antenna's sky view; keep extra distance from obstacles",
  },
  receivers: {
    message: 'the two GPS receivers disagree',
    check: 'check both GPS antennas; compare the position with what you see',
  },
  spare: {
    message: 'a GPS receiver has lost its fix',
    check: 'check its antenna and cable; the other one is in use',
  },
  jamming: {
    message: 'the GPS reports jamming',
    check: 'check for transmitters nearby; be ready to fly by hand',
  },
  spoofing: {
    message: 'the GPS reports false signals',
    check: 'check the position by eye; be ready to fly by hand',
  },
  inertial: {
    message: 'the IMU and GPS disagree',
    check: 'check vibration and calibration; the accelerometers or the gyros may be off',
  },
  vibration: {
    message: 'vibration is high',
    check: "check propellers and motors; also the autopilot's mount",
  },
  wind: {
    message: 'tilt and speed no longer fit',
    check: 'check the position by eye; either the wind has changed or the GPS is being misled',
  },
  camera: {
    message: 'camera and GPS motion disagree',
    check: 'check the position by eye; the optical flow or vision sensor may be wrong, or else the GPS',
  },
  motor: {
    message: 'one motor is working harder',
    check: 'check motors and propellers; land soon, and see that the load is secure',
  },
} satisfies Record<string, Advice>;

export type Subject = keyof typeof ADVICE;

/** What a miss that nothing confirms is advice about, once it has lasted so long. One that is left out only bears witness. */
export const ADVISED: Partial<Record<Prediction, readonly [Subject, lastsS: number]>> = {
  compass_ratio: ['compass', 0.5],
  compass_ratio_long: ['compass', 1],
  compass_in_use: ['compass', 0],
  height_ratio: ['height', 1],
  height_ratio_long: ['height', 2],
  height_velocity: ['height', 2],
  height_velocity_long: ['height', 2],
  barometer_gps: ['height', 1],
  barometer_gps_long: ['height', 1],
  gps_track: ['gps', 3],
  gps_step: ['gps', 0],
  gps_position: ['gps', 1],
  position_ratio: ['gps', 1],
  position_ratio_long: ['gps', 1],
  gps_receivers: ['receivers', 2],
  gps_spare: ['spare', 2],
  gps_jamming: ['jamming', 2],
  gps_spoofing: ['spoofing', 1],
  gps_velocity: ['inertial', 1],
  position_velocity: ['inertial', 2],
  position_velocity_long: ['inertial', 1],
  velocity_ratio_long: ['inertial', 0.5],
  vibration: ['vibration', 5],
  drag_model: ['wind', 0.5],
  flow_velocity: ['camera', 2],
  vision_travel: ['camera', 2],
  motor_balance: ['motor', 3],
};
