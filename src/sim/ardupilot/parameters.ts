import { MODE_CHANNEL, THROTTLE_CHANNEL, type SwitchPosition } from '../pilot/radio.js';
import { integer, numbered, real } from '../protocol/parameters.js';
import { MODES, SWITCH } from './modes.js';

/** ArduCopter's defaults and units (centimetres), but for a hover thrust that has been learnt. */
export function defaultParameters(hoverThrust: number, positions: readonly SwitchPosition[]) {
  const modeAt = (slot: number) => MODES[SWITCH[positions[slot - 1] ?? 'stabilized']].number;
  return {
    BATT_FS_LOW_ACT: integer(0),
    DISARM_DELAY: integer(10),
    ...numbered([1, 6], (slot) => [`FLTMODE${slot}` as const, integer(modeAt(slot))]),
    FLTMODE_CH: integer(MODE_CHANNEL),
    FRAME_CLASS: integer(1),
    FS_EKF_ACTION: integer(1),
    FS_GCS_ENABLE: integer(0),
    FS_OPTIONS: integer(16),
    FS_THR_ENABLE: integer(1),
    FS_THR_VALUE: integer(975),
    GUID_OPTIONS: integer(0),
    GUID_TIMEOUT: real(3),
    LAND_ALT_LOW: integer(1000),
    LAND_SPEED: integer(50),
    MAV_GCS_SYSID: integer(255),
    MAV_SYSID: integer(1),
    MOT_THST_HOVER: real(hoverThrust),
    ...numbered([1, 16], (channel) => [`RC${channel}_OPTION` as const, integer(0)]),
    RCMAP_THROTTLE: integer(THROTTLE_CHANNEL),
    RC_FS_TIMEOUT: real(1),
    RTL_ALT: integer(1500),
    WPNAV_ACCEL: real(250),
    WPNAV_ACCEL_Z: real(100),
    WPNAV_SPEED: real(1000),
    WPNAV_SPEED_DN: real(150),
    WPNAV_SPEED_UP: real(250),
  };
}

export type CopterParameter = keyof ReturnType<typeof defaultParameters> | `FLTMODE${number}`;
