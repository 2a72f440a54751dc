// Messages that PX4 or ArduPilot speak and mavlink-mappings lacks. Ids and CRC_EXTRA are from the
// MAVLink XML definitions. Only the event messages have fields; the rest are checked and routed.
import { MavLinkPacketField } from 'mavlink-mappings/dist/lib/mavlink.js';
import type { MessageDefinition } from '../src/kernel/mavlink/definition.js';

const MAX_PAYLOAD_BYTES = 255;

function field(name: string, offset: number, size: number, length = 0): MavLinkPacketField {
  const type = `uint${size * 8}_t${length > 0 ? '[]' : ''}`;
  return new MavLinkPacketField(name, name, offset, false, size, type, '', length);
}

function message(name: string, id: number, crcExtra: number, fields: MavLinkPacketField[] = []) {
  const last = fields.at(-1);
  const length = last ? last.offset + last.size * Math.max(last.length, 1) : MAX_PAYLOAD_BYTES;
  return { MSG_NAME: name, MSG_ID: id, MAGIC_NUMBER: crcExtra, PAYLOAD_LENGTH: length, FIELDS: fields };
}

export const SUPPLEMENT: readonly MessageDefinition[] = [
  message('LINK_NODE_STATUS', 8, 117),
  message('COMMAND_CANCEL', 80, 14),
  message('ESC_INFO', 290, 251),
  message('ESC_STATUS', 291, 10),
  message('PARAM_ERROR', 345, 209),
  message('SET_VELOCITY_LIMITS', 354, 210),
  message('VELOCITY_LIMITS', 355, 6),
  message('BATTERY_INFO', 372, 26),
  message('TIME_ESTIMATE_TO_TARGET', 380, 232),
  message('EVENT', 410, 160, [
    field('id', 0, 4),
    field('event_time_boot_ms', 4, 4),
    field('sequence', 8, 2),
    field('destination_component', 10, 1),
    field('destination_system', 11, 1),
    field('log_levels', 12, 1),
    field('arguments', 13, 1, 40),
  ]),
  message('CURRENT_EVENT_SEQUENCE', 411, 106, [field('sequence', 0, 2), field('flags', 2, 1)]),
  message('REQUEST_EVENT', 412, 33, [
    field('first_sequence', 0, 2),
    field('last_sequence', 2, 2),
    field('target_system', 4, 1),
    field('target_component', 5, 1),
  ]),
  message('RESPONSE_EVENT_ERROR', 413, 77),
  message('RADIO_RC_CHANNELS', 420, 20),
  message('GNSS_INTEGRITY', 441, 169),
  message('LOWEHEISER_GOV_EFI', 10151, 195),
  message('CUBEPILOT_RAW_RC', 50001, 246),
  message('HERELINK_VIDEO_STREAM_INFORMATION', 50002, 181),
  message('HERELINK_TELEM', 50003, 62),
  message('CUBEPILOT_FIRMWARE_UPDATE_START', 50004, 240),
  message('CUBEPILOT_FIRMWARE_UPDATE_RESP', 50005, 152),
  message('AIRLINK_AUTH', 52000, 13),
  message('AIRLINK_AUTH_RESPONSE', 52001, 239),
];
