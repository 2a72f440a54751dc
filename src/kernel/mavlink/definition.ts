import type { MavLinkPacketField } from 'mavlink-mappings/dist/lib/mavlink.js';

export interface MessageDefinition {
  readonly MSG_ID: number;
  readonly MSG_NAME: string;
  /** MAVLink's CRC_EXTRA. */
  readonly MAGIC_NUMBER: number;
  readonly PAYLOAD_LENGTH: number;
  readonly FIELDS: readonly MavLinkPacketField[];
}
