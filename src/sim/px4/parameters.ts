import { MODE_CHANNEL, THROTTLE_CHANNEL, type SwitchPosition } from '../pilot/radio.js';
import { integer, numbered, real } from '../protocol/parameters.js';
import { MODES, SWITCH } from './modes.js';

const UNASSIGNED = -1;

/** PX4's defaults, but for a hover thrust that is tuned to the airframe. */
export function defaultParameters(hoverThrust: number, positions: readonly SwitchPosition[]) {
  const slotValues = positions.map((position) => MODES[SWITCH[position]].slotValue);
  const mapped = (channel: number) => integer(positions.length > 0 ? channel : 0);
  const calibration = <Part extends string>(part: Part, value: number) =>
    numbered([1, 18], (channel) => [`RC${channel}_${part}` as const, real(value)]);
  return {
    COM_DISARM_LAND: real(2),
    COM_DISARM_PRFLT: real(10),
    ...numbered([1, 6], (slot) => [
      `COM_FLTMODE${slot}` as const,
      integer(slotValues[slot - 1] ?? UNASSIGNED),
    ]),
    COM_LOW_BAT_ACT: integer(0),
    COM_OBL_RC_ACT: integer(0),
    COM_OF_LOSS_T: real(1),
    COM_RCL_EXCEPT: integer(0),
    COM_RC_LOSS_T: real(0.5),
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
    NAV_RCL_ACT: integer(2),
    ...calibration('MAX', 2000),
    ...calibration('MIN', 1000),
    ...calibration('REV', 1),
    ...calibration('TRIM', 1500),
    RC_MAP_FLTMODE: mapped(MODE_CHANNEL),
    RC_MAP_LOITER_SW: integer(0),
    RC_MAP_OFFB_SW: integer(0),
    RC_MAP_RETURN_SW: integer(0),
    RC_MAP_THROTTLE: mapped(THROTTLE_CHANNEL),
    RTL_RETURN_ALT: real(30),
    SYS_AUTOSTART: integer(4001),
  };
}

export type Px4Parameter =
  | keyof ReturnType<typeof defaultParameters>
  | `COM_FLTMODE${number}`
  | `RC${number}_${'MIN' | 'MAX' | 'REV' | 'TRIM'}`;
