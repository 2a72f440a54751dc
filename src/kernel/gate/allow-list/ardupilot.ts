// ArduCopter 4.4 to 4.7: GCS_Common.cpp and GCS_MAVLink_Copter.cpp.
import { decode } from '../../mavlink/codec.js';
import { commandIds, common, messageIds } from '../../mavlink/dialect.js';
import { isArduCopterMode } from '../../vehicle/ardupilot.js';
import { ardupilotSticks } from '../../vehicle/ardupilot-sticks.js';
import type { AllowList, FieldRule } from './allow-list.js';
import { ACTUATOR_COMMANDS, modeRules, SHARED_RULES, whileDisarmed } from './shared-rules.js';

/** toy_mode.cpp takes these as settings. */
const TOY_SETTINGS = /^(BLINKR|BLINKG|VNOTIFY|WIFICHAN|LOGDISARM)/;
const IGNORE = {
  position: 0b111,
  velocity: 0b111 << 3,
  acceleration: 0b111 << 6,
  yaw: 1 << 10,
  yawRate: 1 << 11,
};

/** A NaN would stay in the controllers, which the guard's hold needs too. */
const finite = (inUse: number[]) => (inUse.every(Number.isFinite) ? undefined : 'unknown_field_value');

function positionTarget(
  target: Pick<
    common.SetPositionTargetLocalNed,
    'vx' | 'vy' | 'vz' | 'afx' | 'afy' | 'afz' | 'yaw' | 'yawRate'
  >,
  typeMask: number,
  position: number[],
) {
  const unless = (bits: number, values: number[]) => (typeMask & bits ? [] : values);
  return finite([
    ...unless(IGNORE.position, position),
    ...unless(IGNORE.velocity, [target.vx, target.vy, target.vz]),
    ...unless(IGNORE.acceleration, [target.afx, target.afy, target.afz]),
    ...unless(IGNORE.yaw, [target.yaw]),
    ...unless(IGNORE.yawRate, [target.yawRate]),
  ]);
}

const attitudeTarget: FieldRule = ({ frame }) => {
  const { typeMask, q, thrust, ...rates } = decode(common.SetAttitudeTarget, frame);
  const inUse = [rates.bodyRollRate, rates.bodyPitchRate, rates.bodyYawRate].filter(
    (_, axis) => !(typeMask & (1 << axis)),
  );
  return finite([thrust, ...inUse, ...(typeMask & (1 << 7) ? [] : q)]);
};

export const ardupilotList: AllowList = {
  lacks: messageIds(`CELLULAR_STATUS ONBOARD_COMPUTER_STATUS REQUEST_EVENT SET_VELOCITY_LIMITS PLAY_TUNE_V2
    PROTOCOL_VERSION COMPONENT_INFORMATION COMPONENT_INFORMATION_BASIC COMPONENT_METADATA ILLUMINATOR_STATUS`),
  mayLack:
    messageIds(`NAMED_VALUE_STRING GLOBAL_POSITION_SENSOR CAMERA_THERMAL_RANGE GIMBAL_MANAGER_SET_PITCHYAW
    GIMBAL_MANAGER_SET_MANUAL_CONTROL GIMBAL_MANAGER_INFORMATION GIMBAL_MANAGER_STATUS`),
  commands:
    commandIds(`COMPONENT_ARM_DISARM DO_SET_MODE NAV_TAKEOFF NAV_VTOL_TAKEOFF NAV_LOITER_UNLIM NAV_LAND
    NAV_VTOL_LAND NAV_RETURN_TO_LAUNCH DO_REPOSITION DO_FOLLOW DO_CHANGE_SPEED CONDITION_YAW DO_PAUSE_CONTINUE
    MISSION_START DO_SET_MISSION_CURRENT DO_JUMP_TAG DO_LAND_START DO_RETURN_PATH_START DO_SET_ROI
    DO_SET_ROI_LOCATION DO_SET_ROI_NONE DO_SET_ROI_SYSID DO_MOUNT_CONTROL ${ACTUATOR_COMMANDS}
    AIRFRAME_CONFIGURATION DO_MOTOR_TEST
    SET_EKF_SOURCE_SET EXTERNAL_POSITION_ESTIMATE

    DO_SET_HOME DO_SET_GLOBAL_ORIGIN DO_FENCE_ENABLE PREFLIGHT_CALIBRATION PREFLIGHT_SET_SENSOR_OFFSETS
    PREFLIGHT_STORAGE PREFLIGHT_REBOOT_SHUTDOWN ACCELCAL_VEHICLE_POS FIXED_MAG_CAL_YAW DO_START_MAG_CAL
    DO_ACCEPT_MAG_CAL DO_CANCEL_MAG_CAL DO_SET_SAFETY_SWITCH_STATE BATTERY_RESET START_RX_PAIR STORAGE_FORMAT
    FLASH_BOOTLOADER`),
  rules: {
    ...SHARED_RULES,
    ...modeRules((customMode) => [customMode, 0], isArduCopterMode),
    SET_ATTITUDE_TARGET: attitudeTarget,
    SET_POSITION_TARGET_LOCAL_NED({ frame }) {
      const target = decode(common.SetPositionTargetLocalNed, frame);
      return positionTarget(target, target.typeMask, [target.x, target.y, target.z]);
    },
    SET_POSITION_TARGET_GLOBAL_INT({ frame }) {
      const target = decode(common.SetPositionTargetGlobalInt, frame);
      return positionTarget(target, target.typeMask, [target.alt]);
    },
    RC_CHANNELS_OVERRIDE: ({ frame }, { parameters }) =>
      ardupilotSticks.movesOnlySticks(parameters, frame) ? undefined : 'not_a_stick_channel',
    NAMED_VALUE_INT: (request, setting) =>
      TOY_SETTINGS.test(decode(common.NamedValueInt, request.frame).name)
        ? whileDisarmed(request, setting)
        : undefined,
  },
};
