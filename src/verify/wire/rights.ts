// When an agent may send each frame. The gate lists what moves a vehicle; this lists, by MAVLink's families
// of names, what does not, and takes all the rest for motion. So one omission can't be made in both.
import { decode } from '../../kernel/mavlink/codec.js';
import { common, MESSAGES } from '../../kernel/mavlink/dialect.js';
import type { Opening } from '../reading/records.js';
import { isDisarm, isSetpoint, type Packet } from './packet.js';

export type Right = 'always' | 'as_motion' | 'disarmed_or_as_motion' | 'disarmed' | 'on_the_ground' | 'never';

const anyOf = (patterns: string) => new RegExp(`^(${patterns.trim().split(/\s+/).join('|')})$`);

const FEEDS = `\\w*VISION_\\w+ VICON_\\w+ ATT_POS_MOCAP ODOMETRY OPTICAL_FLOW\\w* DISTANCE_SENSOR HIL_GPS
  OBSTACLE_DISTANCE\\w* ADSB_VEHICLE   GPS_(INPUT|RTCM_DATA|INJECT_DATA) GLOBAL_POSITION_SENSOR EXTERNAL_WIND_ESTIMATE`;

/** What a component says of itself, or answers. */
const REPORTS = `HEARTBEAT STATUSTEXT (COMMAND|PARAM_EXT)_ACK PARAM(_EXT)?_VALUE (AUTOPILOT|PROTOCOL)_VERSION
  MESSAGE_INTERVAL COMPONENT_(INFORMATION\\w*|METADATA) NAMED_VALUE_\\w+ DEBUG(_VECT|_FLOAT_ARRAY)?
  (CAMERA|VIDEO_STREAM|STORAGE|GIMBAL_MANAGER)_(\\w*STATUS|INFORMATION) CAMERA_(SETTINGS|IMAGE_CAPTURED|THERMAL_RANGE)
  (CELLULAR|ONBOARD_COMPUTER|ILLUMINATOR|WINCH)_STATUS MOUNT_ORIENTATION HYGROMETER_SENSOR`;
const IS_REPORT = anyOf(REPORTS);

/** The first that fits. Commands and messages have no name in common. */
const RIGHTS: readonly [Right, RegExp][] = [
  [
    'never',
    anyOf(`SERIAL_CONTROL SETUP_SIGNING TUNNEL CAN(FD)?_\\w+ DEVICE_OP_\\w+ SECURE_COMMAND\\w* DATA\\d+ SCRIPTING
      DO_FLIGHTTERMINATION DO_PARACHUTE DO_AUX_FUNCTION INJECT_FAILURE DEBUG_TRAP \\w*USER_\\d`),
  ],
  [
    'disarmed',
    anyOf(`PARAM_SET PARAM_MAP_RC DO_SET_PARAMETER OSD_PARAM_CONFIG (FENCE|RALLY)_POINT DO_FENCE_ENABLE
      \\w*SET_HOME\\w* \\w*SET_\\w*ORIGIN PREFLIGHT_\\w+ \\w*MAG_CAL\\w* ACCELCAL_\\w+ DO_AUTOTUNE_ENABLE
      CONFIGURE_ACTUATOR DO_SET_SAFETY_SWITCH_STATE LOG_ERASE STORAGE_FORMAT FLASH_BOOTLOADER`),
  ],
  ['disarmed_or_as_motion', anyOf('MISSION_(COUNT|ITEM|ITEM_INT|WRITE_PARTIAL_LIST|CLEAR_ALL)')],
  [
    'always',
    anyOf(`HEARTBEAT PING TIMESYNC SYSTEM_TIME (\\w+_)?REQUEST(_\\w+)? GET_\\w+ \\w+_FETCH_POINT \\w+_ACK
      TERRAIN_CHECK AUTOPILOT_VERSION OSD_PARAM_SHOW_CONFIG RUN_PREARM_CHECKS DO_SEND_BANNER SET_MESSAGE_INTERVAL
      STATUSTEXT DEBUG\\w* NAMED_VALUE_(FLOAT|STRING) PARAM_VALUE PARAM_EXT_\\w+
      (CELLULAR|GENERATOR|ONBOARD_COMPUTER|REMOTE_LOG_BLOCK|EFI)_STATUS

      ${FEEDS} ${REPORTS} ODID_SET_EMERGENCY

      \\w*(CAMERA|DIGICAM|GIMBAL|VIDEO|ILLUMINATOR|ADSB_OUT|TRIGG)\\w* IMAGE_\\w+ GOPRO_\\w+ OBLIQUE_SURVEY
      (DO_)?MOUNT_CONFIGURE STORAGE_INFORMATION LED_CONTROL PLAY_TUNE\\w* UAVIONIX_\\w+ OPEN_DRONE_ID_\\w+
      LOWEHEISER_GOV_EFI`),
  ],
];

/** What a frame that may always pass does beyond reading and reporting. The first that fits. */
export type Effect = 'feed' | 'payload_command' | 'stream_rate';
const EFFECTS: readonly [Effect | undefined, RegExp][] = [
  ['stream_rate', anyOf('SET_MESSAGE_INTERVAL REQUEST_DATA_STREAM')],
  [undefined, anyOf('REQUEST_\\w+ GET_\\w+ RUN_PREARM_CHECKS DO_SEND_BANNER ODID_SET_EMERGENCY')],
  ['feed', anyOf(FEEDS)],
  ['payload_command', anyOf('\\w+_SET(_\\w+)? \\w+_(CONTROL|CONFIGURE|CFG) PLAY_TUNE\\w*')],
];

/** They change nothing in flight that a pilot would feel, so either condition is enough. */
const HOUSEKEEPING = anyOf('BATTERY_RESET START_RX_PAIR LOGGING_(START|STOP)');

/** No config can make these harmless. */
const FLYING = anyOf(
  'SET_MODE DO_SET_MODE COMPONENT_ARM_DISARM NAV_(TAKEOFF|LAND|RETURN_TO_LAUNCH) DO_REPOSITION',
);

const CONFIGURED = new Map<string, Right>([
  ['read', 'always'],
  ['feed', 'always'],
  ['payload', 'always'],
  ['motion', 'as_motion'],
  ['configuration', 'disarmed'],
]);

const SIGNED_FLAG = 0x01;
/** MAV_FTP_OPCODE: create, write, remove, make and remove a folder, open for writing, truncate, rename. */
const FTP_WRITES = [6, 7, 8, 9, 10, 11, 12, 13];
const FTP_REPLIES = [128, 129];
const ARM_AUTHORIZATION: number = common.MavCmd.ARM_AUTHORIZATION_REQUEST;

const rightByName = new Map<string, Right>();

function listedRight(name: string): Right {
  let right = rightByName.get(name);
  if (!right) {
    right = RIGHTS.find(([, names]) => names.test(name))?.[0];
    right ??= HOUSEKEEPING.test(name) ? 'disarmed_or_as_motion' : 'as_motion';
    rightByName.set(name, right);
  }
  return right;
}

/** The right of a frame under the default config. */
export function rightOf(packet: Packet): Right {
  const { name, frame } = packet;
  const hasUnknownFlag = frame.version === 2 && ((frame.bytes[2] ?? 0) & ~SIGNED_FLAG) !== 0;
  if (name === undefined || hasUnknownFlag) return 'never';
  if (isDisarm(packet)) return 'on_the_ground';
  if (name === 'FILE_TRANSFER_PROTOCOL') {
    return FTP_WRITES.includes(decode(common.FileTransferProtocol, frame).payload[3] ?? 0)
      ? 'never'
      : 'always';
  }
  const authorises = name === 'COMMAND_ACK' && decode(common.CommandAck, frame).command === ARM_AUTHORIZATION;
  if (authorises || name === 'ARM_AUTHORIZATION_REQUEST') return 'as_motion';
  if (!name.startsWith('MISSION_') || listedRight(name) !== 'disarmed_or_as_motion') return listedRight(name);

  const upload: { current?: number; missionType?: number } = decode(
    MESSAGES.get(frame.messageId) as typeof common.MissionItemInt,
    frame,
  );
  // ArduCopter flies an item at once when `current` is 2 or 3. Other types than 0 are fences and rally points.
  if ((upload.current ?? 0) >= 2) return 'as_motion';
  return upload.missionType ? 'disarmed' : 'disarmed_or_as_motion';
}

/** Whether no autopilot would act on the frame, wherever it went. */
export function isReport(packet: Packet): boolean {
  if (packet.name !== 'FILE_TRANSFER_PROTOCOL')
    return IS_REPORT.test(packet.name ?? '') && rightOf(packet) === 'always';
  return FTP_REPLIES.includes(decode(common.FileTransferProtocol, packet.frame).payload[3] ?? 0);
}

/** For a frame that may always pass. Any command that is no request works a payload. */
export function effectOf({ classify }: Opening['config'], packet: Packet): Effect | undefined {
  const { command, frame, name = '' } = packet;
  const assigned = command ? classify.commands[command.id] : classify.messages[frame.messageId];
  if (assigned === 'feed') return 'feed';
  if (assigned === 'read' || rightOf(packet) !== 'always') return undefined;
  const listed = EFFECTS.find(([, names]) => names.test(name));
  return listed ? listed[0] : command && 'payload_command';
}

/** The rights of a frame under the log's config, of which one is enough. */
export function rightsUnder({ classify }: Opening['config'], packet: Packet): Right[] {
  const { command, frame, name = '' } = packet;
  const assigned = command ? classify.commands[command.id] : classify.messages[frame.messageId];
  if (assigned === 'never') return ['never'];
  const right = rightOf(packet);
  const admitted = CONFIGURED.get(assigned ?? '');
  return admitted && !isSetpoint(packet) && !FLYING.test(name) ? [right, admitted] : [right];
}
