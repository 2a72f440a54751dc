import { integer, real } from '../protocol/parameters.js';

/** ArduCopter's defaults and units (centimetres), but for a hover thrust that has been learnt. */
export function defaultParameters(hoverThrust: number) {
  return {
    BATT_FS_LOW_ACT: integer(0),
    DISARM_DELAY: integer(10),
    FRAME_CLASS: integer(1),
    FS_EKF_ACTION: integer(1),
    FS_GCS_ENABLE: integer(0),
    GUID_OPTIONS: integer(0),
    GUID_TIMEOUT: real(3),
    LAND_ALT_LOW: integer(1000),
    LAND_SPEED: integer(50),
    MAV_GCS_SYSID: integer(255),
    MAV_SYSID: integer(1),
    MOT_THST_HOVER: real(hoverThrust),
    RTL_ALT: integer(1500),
    WPNAV_ACCEL: real(250),
    WPNAV_ACCEL_Z: real(100),
    WPNAV_SPEED: real(1000),
    WPNAV_SPEED_DN: real(150),
    WPNAV_SPEED_UP: real(250),
  };
}

export type CopterParameter = keyof ReturnType<typeof defaultParameters>;
