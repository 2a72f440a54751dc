import { common } from './dialect.js';
import { parseFrame, sealFrame } from './frame.js';
import { carriesFileData, FTP_DATA_OFFSET } from './ftp.js';

/** The signature proper. The link id and the timestamp before it are no secret. */
const SIGNATURE_HASH_BYTES = 6;

/**
 * Each message that carries a key or a password, and where in its payload that starts. Written out, and
 * checked by a test, since the tables lack the fields of some.
 */
export const SECRETS = new Map([
  [5, { name: 'CHANGE_OPERATOR_CONTROL', crcExtra: 217, offset: 3 }],
  [7, { name: 'AUTH_KEY', crcExtra: 119, offset: 0 }],
  [256, { name: 'SETUP_SIGNING', crcExtra: 71, offset: 10 }],
  [299, { name: 'WIFI_CONFIG_AP', crcExtra: 19, offset: 32 }],
  [336, { name: 'CELLULAR_CONFIG', crcExtra: 245, offset: 0 }],
  [52000, { name: 'AIRLINK_AUTH', crcExtra: 13, offset: 0 }],
]);

/** Any file of the autopilot's may hold its signing key. */
const FILE_DATA = { crcExtra: common.FileTransferProtocol.MAGIC_NUMBER, offset: FTP_DATA_OFFSET };

/** A frame fit to publish: keys, passwords, files and signatures are zeroed, and its checksum still holds. */
export function blankSecrets(bytes: Uint8Array): Uint8Array {
  const frame = parseFrame(bytes);
  const { messageId, signed } = frame;
  const secret = carriesFileData(frame) ? FILE_DATA : SECRETS.get(messageId);
  if (!signed && !secret) return bytes;

  const copy = new Uint8Array(bytes);
  if (signed) copy.fill(0, -SIGNATURE_HASH_BYTES);
  if (secret) {
    parseFrame(copy).payload.fill(0, secret.offset);
    sealFrame(copy, secret.crcExtra);
  }
  return copy;
}
