import { common, MESSAGES } from './dialect.js';
import { parseFrame, sealFrame } from './frame.js';

/** The signature proper. The link id and the timestamp before it are no secret. */
const SIGNATURE_HASH_BYTES = 6;
const AIRLINK_AUTH_ID = 52000;

/** Where the secret starts in the payload of each message that carries a key or a password. */
const SECRET_OFFSETS = new Map([
  [common.SetupSigning.MSG_ID, 10],
  [common.AuthKey.MSG_ID, 0],
  [common.ChangeOperatorControl.MSG_ID, 3],
  [common.WifiConfigAp.MSG_ID, 32],
  [common.CellularConfig.MSG_ID, 0],
  [AIRLINK_AUTH_ID, 0],
]);

/** A frame fit to publish: keys, passwords and signatures are zeroed, and its checksum still holds. */
export function blankSecrets(bytes: Uint8Array): Uint8Array {
  const { messageId, signed } = parseFrame(bytes);
  const secretOffset = SECRET_OFFSETS.get(messageId);
  if (!signed && secretOffset === undefined) return bytes;

  const copy = new Uint8Array(bytes);
  if (signed) copy.fill(0, -SIGNATURE_HASH_BYTES);
  const definition = MESSAGES.get(messageId);
  if (secretOffset !== undefined && definition) {
    parseFrame(copy).payload.fill(0, secretOffset);
    sealFrame(copy, definition.MAGIC_NUMBER);
  }
  return copy;
}
