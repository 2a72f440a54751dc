export const V1_START = 0xfe;
export const V2_START = 0xfd;
export const SIGNED_FLAG = 0x01;
export const CHECKSUM_BYTES = 2;
export const SIGNATURE_BYTES = 13;
export const HEADER_BYTES = { 1: 6, 2: 10 } as const;

export type Version = 1 | 2;

export interface Header {
  version: Version;
  sequence: number;
  systemId: number;
  componentId: number;
}

export interface Frame extends Header {
  messageId: number;
  signed: boolean;
  /** As sent: MAVLink 2 leaves off trailing zeros. */
  payload: Uint8Array;
  bytes: Uint8Array;
  /** Kept by `decode`, so that a frame is decoded once, however many read it. */
  decoded?: { message: unknown; fields: unknown };
}

/** Of the frame that starts at `start`, for a caller that needs no more of it. */
export function messageIdIn(bytes: Uint8Array, start = 0): number {
  const at = (offset: number) => bytes[start + offset] ?? 0;
  return at(0) === V1_START ? at(5) : at(7) | (at(8) << 8) | (at(9) << 16);
}

/** Reads the header of one whole frame from the splitter. */
export function parseFrame(bytes: Uint8Array): Frame {
  const at = (index: number) => bytes[index] ?? 0;
  const version = at(0) === V1_START ? 1 : 2;
  const ids = version === 1 ? 2 : 4;
  return {
    version,
    sequence: at(ids),
    systemId: at(ids + 1),
    componentId: at(ids + 2),
    messageId: messageIdIn(bytes),
    signed: version === 2 && (at(2) & SIGNED_FLAG) !== 0,
    payload: bytes.subarray(HEADER_BYTES[version], HEADER_BYTES[version] + at(1)),
    bytes,
    decoded: undefined,
  };
}

function accumulate(crc: number, byte: number): number {
  const low = (byte ^ crc) & 0xff;
  const mixed = (low ^ (low << 4)) & 0xff;
  return (crc >> 8) ^ (mixed << 8) ^ (mixed << 3) ^ (mixed >> 4);
}

/** CRC-16/MCRF4XX of the frame that starts at `start` and whose payload ends at `payloadEnd`. */
export function checksum(bytes: Uint8Array, start: number, payloadEnd: number, crcExtra: number): number {
  let crc = 0xffff;
  for (let index = start + 1; index < payloadEnd; index++) crc = accumulate(crc, bytes[index] ?? 0);
  return accumulate(crc, crcExtra);
}

/** Writes the checksum of a frame in place. */
export function sealFrame(bytes: Uint8Array, crcExtra: number): void {
  const { version, payload } = parseFrame(bytes);
  const payloadEnd = HEADER_BYTES[version] + payload.length;
  const crc = checksum(bytes, 0, payloadEnd, crcExtra);
  bytes.set([crc & 0xff, crc >> 8], payloadEnd);
}
