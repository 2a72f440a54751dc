// Frames made and read by node-mavlink, so that each test crosses two codecs.
import {
  common,
  minimal,
  MavLinkPacketParser,
  MavLinkPacketSplitter,
  MavLinkProtocolV1,
  MavLinkProtocolV2,
  x25crc,
  type MavLinkData,
  type MavLinkPacket,
} from 'node-mavlink';

export interface Sender {
  systemId: number;
  componentId: number;
  version?: 1 | 2;
}

export const VEHICLE: Sender = { systemId: 1, componentId: 1 };
export const SCRIPT: Sender = { systemId: 245, componentId: 191 };
export const GROUND_STATION: Sender = { systemId: 255, componentId: 190 };

export function encode(message: MavLinkData, sender: Sender, sequence = 0): Buffer {
  const Protocol = sender.version === 1 ? MavLinkProtocolV1 : MavLinkProtocolV2;
  return new Protocol(sender.systemId, sender.componentId).serialize(message, sequence % 256);
}

/** A disarmed ArduCopter in Stabilize. */
export function vehicleHeartbeat(sequence = 0, sender = VEHICLE, armed = false): Buffer {
  const fields = { type: 2, autopilot: 3, baseMode: armed ? 129 : 1, customMode: 0, systemStatus: 3 };
  return encode(Object.assign(new minimal.Heartbeat(), fields, { mavlinkVersion: 3 }), sender, sequence);
}

export function clientHeartbeat(sequence = 0, sender = SCRIPT): Buffer {
  const fields = { type: 18, autopilot: 8, baseMode: 0, customMode: 0, systemStatus: 4, mavlinkVersion: 3 };
  return encode(Object.assign(new minimal.Heartbeat(), fields), sender, sequence);
}

export function attitude(timeBootMs: number, sender = VEHICLE): Buffer {
  return encode(Object.assign(new common.Attitude(), { timeBootMs, yawspeed: 0.01 }), sender, timeBootMs);
}

export function commandLong(command: number, param1: number, sender: Sender): Buffer {
  const fields = { command, _param1: param1, targetSystem: 1, targetComponent: 1 };
  return encode(Object.assign(new common.CommandLong(), fields), sender);
}

export function kill(sender: Sender): Buffer {
  const fields = { command: 400, _param1: 0, _param2: 21196, targetSystem: 1, targetComponent: 1 };
  return encode(Object.assign(new common.CommandLong(), fields), sender);
}

export function setpoint(timeBootMs: number, sender: Sender): Buffer {
  const fields = {
    timeBootMs,
    targetSystem: 1,
    targetComponent: 1,
    coordinateFrame: 1,
    typeMask: 0xdc7,
    vx: 4,
  };
  return encode(Object.assign(new common.SetPositionTargetLocalNed(), fields), sender, timeBootMs);
}

/** The same MAVLink 2 frame with its payload's trailing zeros sent. */
export function untrimmed(
  frame: Buffer,
  definition: { PAYLOAD_LENGTH: number; MAGIC_NUMBER: number },
): Buffer {
  const full = Buffer.alloc(12 + definition.PAYLOAD_LENGTH);
  frame.copy(full, 0, 0, frame.length - 2);
  full[1] = definition.PAYLOAD_LENGTH;
  full.writeUInt16LE(x25crc(full, 1, 2, definition.MAGIC_NUMBER), full.length - 2);
  return full;
}

export function signed(frame: Buffer, definition: { MAGIC_NUMBER: number }): Buffer {
  const flagged = Buffer.from(frame);
  flagged[2] = MavLinkProtocolV2.IFLAG_SIGNED;
  flagged.writeUInt16LE(x25crc(flagged, 1, 2, definition.MAGIC_NUMBER), flagged.length - 2);
  return new MavLinkProtocolV2().sign(flagged, 1, Buffer.alloc(32, 7));
}

/** Bytes that are the same in every run. */
export function noise(length: number): Buffer {
  const bytes = Buffer.alloc(length);
  for (let index = 0, state = 1; index < length; index++) {
    state = (Math.imul(state, 1_103_515_245) + 12_345) >>> 0;
    bytes[index] = state >>> 24;
  }
  return bytes;
}

/** Everything that one far end has received. */
export class Inbox {
  readonly packets: MavLinkPacket[] = [];
  readonly #chunks: Buffer[] = [];
  readonly #splitter = new MavLinkPacketSplitter();

  constructor() {
    this.#splitter.pipe(new MavLinkPacketParser()).on('data', (packet) => this.packets.push(packet));
  }

  get bytes(): Buffer {
    return Buffer.concat(this.#chunks);
  }

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#splitter.write(chunk);
  }

  has(frame: Buffer): boolean {
    return this.bytes.includes(frame);
  }

  /** The frames of one sender, in order. */
  from({ systemId, componentId }: Sender): Buffer[] {
    return this.packets
      .filter(({ header }) => header.sysid === systemId && header.compid === componentId)
      .map(({ buffer }) => buffer);
  }
}

/** A payload command, which needs no autopilot to have been found. */
export const TAKE_PICTURE = 2000;
