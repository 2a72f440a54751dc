// PX4 1.14 to 1.17: mavlink_receiver.cpp, Commander.cpp and navigator_main.cpp.
import { commandIds, common, messageIds } from '../../mavlink/dialect.js';
import { AUTO, POSITION } from '../../vehicle/px4-modes.js';
import { px4Sticks } from '../../vehicle/px4-sticks.js';
import type { AllowList } from './allow-list.js';
import {
  ACTUATOR_COMMANDS,
  isUnused,
  isWhole,
  modeRules,
  params,
  SHARED_RULES,
  whileDisarmed,
} from './shared-rules.js';

/** px4_custom_mode.h. Position's sub-mode 1 is reported for Orbit, but a request for it gives Position. */
const PLAIN_MODES = [1, 2, 5, 6, 7, 11];
const POSITION_MODES = [0, 2];
const AUTO_MODES = [0, 2, 3, 4, 5, 6, 8, 9, 11, 12, 13, 14, 15, 16, 17, 18];
/** From 6 on, 1.15 numbers the standard modes one higher than 1.16: its Mission is the other's Land. */
const STANDARD_MODES = [1, 2, 4, 5];

function isKnownMode(main: number, sub: number): boolean {
  if (main === AUTO) return AUTO_MODES.includes(sub);
  return main === POSITION ? POSITION_MODES.includes(sub) : PLAIN_MODES.includes(main) && isWhole(sub, 0xff);
}

export const px4List: AllowList = {
  // It is built with the common dialect, and none of ArduPilot's or uAvionix's messages.
  lacks: messageIds(`FENCE_POINT FENCE_FETCH_POINT RALLY_POINT RALLY_FETCH_POINT AUTOPILOT_VERSION_REQUEST
    REMOTE_LOG_BLOCK_STATUS OSD_PARAM_CONFIG OSD_PARAM_SHOW_CONFIG NAMED_VALUE_STRING MOUNT_CONTROL
    MOUNT_CONFIGURE OBSTACLE_DISTANCE_3D VISION_POSITION_DELTA DIGICAM_CONFIGURE DIGICAM_CONTROL LED_CONTROL
    GIMBAL_REPORT GOPRO_GET_REQUEST GOPRO_SET_REQUEST LOWEHEISER_GOV_EFI UAVIONIX_ADSB_OUT_CFG
    UAVIONIX_ADSB_OUT_DYNAMIC UAVIONIX_ADSB_TRANSCEIVER_HEALTH_REPORT UAVIONIX_ADSB_OUT_CONTROL
    GLOBAL_POSITION_SENSOR`),
  mayLack: messageIds(
    'SET_VELOCITY_LIMITS CAMERA_THERMAL_RANGE COMPONENT_INFORMATION_BASIC ILLUMINATOR_STATUS',
  ),
  commands:
    commandIds(`COMPONENT_ARM_DISARM DO_SET_MODE DO_SET_STANDARD_MODE NAV_TAKEOFF NAV_LAND NAV_LAND_LOCAL
    NAV_RETURN_TO_LAUNCH DO_REPOSITION DO_ORBIT DO_CHANGE_SPEED DO_CHANGE_ALTITUDE MISSION_START
    DO_SET_MISSION_CURRENT DO_LAND_START NAV_ROI DO_SET_ROI DO_SET_ROI_LOCATION DO_SET_ROI_WPNEXT_OFFSET
    DO_SET_ROI_NONE DO_MOUNT_CONTROL ACTUATOR_TEST EXTERNAL_POSITION_ESTIMATE ${ACTUATOR_COMMANDS}

    DO_SET_HOME DO_SET_GLOBAL_ORIGIN DO_AUTOTUNE_ENABLE PREFLIGHT_CALIBRATION PREFLIGHT_STORAGE
    PREFLIGHT_REBOOT_SHUTDOWN FIXED_MAG_CAL_YAW CONFIGURE_ACTUATOR DO_SET_SAFETY_SWITCH_STATE START_RX_PAIR
    LOGGING_START LOGGING_STOP`),
  rules: {
    ...SHARED_RULES,
    ...modeRules((customMode) => [(customMode >>> 16) & 0xff, customMode >>> 24], isKnownMode),
    DO_SET_STANDARD_MODE: params(([mode]) => STANDARD_MODES.includes(mode), 'not_a_known_mode'),
    RC_CHANNELS_OVERRIDE: ({ frame }, { parameters }) =>
      px4Sticks.movesOnlySticks(parameters, frame) ? undefined : 'not_a_stick_channel',
    // It sleeps between the modes of a whole list, on the thread that takes the guard's holds.
    REQUEST_MESSAGE(request, setting) {
      const [id, index = 0] = request.command?.params ?? [];
      const isWholeList = id === common.AvailableModes.MSG_ID && isUnused(Math.round(index));
      return (isWholeList ? whileDisarmed : SHARED_RULES.REQUEST_MESSAGE)?.(request, setting);
    },
  },
};
