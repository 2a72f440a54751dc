// The payload of FILE_TRANSFER_PROTOCOL: sequence (2), session, opcode, size, opcode answered, 2 spare, offset (4), data.
import { decode } from './codec.js';
import { common } from './dialect.js';
import type { Frame } from './frame.js';

export const FTP = {
  terminate: 1,
  reset: 2,
  openToRead: 4,
  read: 5,
  checksum: 14,
  burst: 15,
  ack: 128,
  nak: 129,
};
/** None, terminate, reset, list, open for reading, read, checksum, burst read. */
export const FTP_READS: readonly number[] = [0, 1, 2, 3, 4, 5, 14, 15];
/** ArduPilot's whole storage or memory, or a copy of it, with its signing key. */
export const SECRET_FILES = /(storage|flash|crash_dump|eeprom)\.bin|\.stg|strg/i;
const HEADER_BYTES = 12;
/** In the message, which has three bytes of address first. */
export const FTP_DATA_OFFSET = 3 + HEADER_BYTES;
const FILE_PROTECTED = 9;

export function ftpRequestIn(frame: Frame): { opcode: number; path: string } {
  const { payload } = decode(common.FileTransferProtocol, frame);
  const [path = ''] = String.fromCharCode(...payload.slice(HEADER_BYTES)).split('\0');
  return { opcode: payload[3] ?? NaN, path };
}

export function isFtpReply(frame: Frame): boolean {
  return (
    frame.messageId === common.FileTransferProtocol.MSG_ID &&
    [FTP.ack, FTP.nak].includes(ftpRequestIn(frame).opcode)
  );
}

export function carriesFileData(frame: Frame): boolean {
  if (frame.messageId !== common.FileTransferProtocol.MSG_ID) return false;
  const [, , , opcode, , answered] = decode(common.FileTransferProtocol, frame).payload;
  return opcode === FTP.ack && (answered === FTP.read || answered === FTP.burst);
}

/** The payload of a "no" to this request. A client matches it by the next sequence number, the session and the opcode. */
export function nakOf(frame: Frame): number[] {
  const { payload } = decode(common.FileTransferProtocol, frame);
  const [low = 0, high = 0, session = 0, opcode = 0] = payload;
  const next = low + (high << 8) + 1;
  return [
    next & 0xff,
    (next >> 8) & 0xff,
    session,
    FTP.nak,
    1,
    opcode,
    0,
    0,
    ...payload.slice(8, HEADER_BYTES),
    FILE_PROTECTED,
  ];
}
