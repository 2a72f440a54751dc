import { stat } from 'node:fs/promises';
import { errorText } from '../../record/error-text.js';
import { readKeyFile } from '../../record/keys.js';
import { UsageError } from '../../schema/usage-error.js';

const KEY_BYTES = 32;
/** `sha256sum` puts a dash after the digits. */
const HEX_KEY = /^(?:0x)?([\da-f]{64})(?:\s+\*?-)?$/i;
const OPEN_TO_EVERYONE = 0o006;

export interface SigningKey {
  secret: Buffer;
  /** Any user of this computer can read or change its file. */
  exposed: boolean;
}

function secretIn(content: Buffer): Buffer | undefined {
  // Read bytewise, UTF-16 and a byte order mark add only bytes that are no part of a key.
  const text = content.toString('latin1');
  const [, digits] = HEX_KEY.exec(text.replace(/[\0\x80-\xff]/g, '').trim()) ?? [];
  if (digits) return Buffer.from(digits, 'hex');
  // Text of this length is a passphrase or half a key, and would never match the autopilot's.
  return content.length === KEY_BYTES && /[^\s -~]/.test(text) ? content : undefined;
}

/** @throws UsageError, which never quotes the file's content. */
export async function readSigningKey(path: string): Promise<SigningKey> {
  const [content, { mode }] = await Promise.all([readKeyFile(path), stat(path)]).catch((error: unknown) => {
    throw new UsageError(`cannot read the signing key ${path}: ${errorText(error)}`);
  });
  const secret = secretIn(content);
  if (!secret) {
    throw new UsageError(
      `${path} is not a signing key: give 64 hex digits; for a passphrase, its SHA-256 (docs/raspberry-pi.md)`,
    );
  }
  if (secret.every((byte) => byte === 0)) {
    throw new UsageError(`${path} is all zeros, which turns an autopilot's signing off; give a real key`);
  }
  return { secret, exposed: process.platform !== 'win32' && (mode & OPEN_TO_EVERYONE) !== 0 };
}
