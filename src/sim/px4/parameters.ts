import { integer, real } from '../protocol/parameters.js';

/** PX4's defaults, but for a hover thrust that is tuned to the airframe. */
export function defaultParameters(hoverThrust: number) {
  return {
    COM_DISARM_LAND: real(2),
    COM_DISARM_PRFLT: real(10),
    COM_LOW_BAT_ACT: integer(0),
    COM_OBL_RC_ACT: integer(0),
    COM_OF_LOSS_T: real(1),
    COM_RC_OVERRIDE: integer(1),
    COM_SPOOLUP_TIME: real(1),
    EKF2_GPS_CTRL: integer(7),
    MAV_SYS_ID: integer(1),
    MAV_TYPE: integer(2),
    MIS_TAKEOFF_ALT: real(2.5),
    MPC_ACC_DOWN_MAX: real(3),
    MPC_ACC_HOR: real(3),
    MPC_ACC_HOR_MAX: real(5),
    MPC_LAND_ALT2: real(5),
    MPC_LAND_SPEED: real(0.7),
    MPC_THR_HOVER: real(hoverThrust),
    MPC_TKO_SPEED: real(1.5),
    MPC_XY_CRUISE: real(5),
    MPC_XY_VEL_MAX: real(12),
    MPC_Z_VEL_MAX_DN: real(1.5),
    MPC_Z_VEL_MAX_UP: real(3),
    NAV_DLL_ACT: integer(0),
    RTL_RETURN_ALT: real(30),
    SYS_AUTOSTART: integer(4001),
  };
}

export type Px4Parameter = keyof ReturnType<typeof defaultParameters>;
