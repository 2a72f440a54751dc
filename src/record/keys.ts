// Public keys, as a record and a key file spell them.
import { createHash, createPublicKey } from 'node:crypto';
import type { KeyObject } from 'node:crypto';
import { UsageError } from '../schema/usage-error.js';
import { errorText } from './error-text.js';
import { FileWindow } from './file-window.js';

/** A key's file takes about a hundred. */
const MAX_KEY_FILE_BYTES = 16_384;

function spki(key: KeyObject): Buffer {
  return (key.type === 'private' ? createPublicKey(key) : key).export({ type: 'spki', format: 'der' });
}

export const spellPublicKey = (key: KeyObject) => spki(key).toString('base64');

/** What `openssl pkey -pubin -outform DER | sha256sum` prints for the public half. */
export const fingerprintOf = (key: KeyObject) => createHash('sha256').update(spki(key)).digest('hex');

/** The key that `make` returns, unless it throws or the key is of another kind. */
export function ed25519Key(make: () => KeyObject): KeyObject | undefined {
  try {
    const key = make();
    return key.asymmetricKeyType === 'ed25519' ? key : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if an opening claims no seal. It may claim one and name no usable key. */
export function keyNamedBy(opening: Buffer): { key: KeyObject | undefined } | undefined {
  let spelling: unknown;
  try {
    spelling = (JSON.parse(opening.toString()) as { public_key?: unknown }).public_key;
  } catch {
    return undefined;
  }
  if (spelling === undefined || spelling === null) return undefined;
  const der = Buffer.from(typeof spelling === 'string' ? spelling : '', 'base64');
  return { key: ed25519Key(() => createPublicKey({ key: der, format: 'der', type: 'spki' })) };
}

/** The start of a file that should hold a key. It never waits on a pipe or a device. */
export async function readKeyFile(path: string): Promise<Buffer> {
  const file = await FileWindow.open(path);
  try {
    return await file.peek(MAX_KEY_FILE_BYTES);
  } finally {
    await file.close();
  }
}

/** @throws UsageError unless `path` holds an Ed25519 key in PEM. */
export async function readPublicKey(path: string): Promise<KeyObject> {
  const pem = await readKeyFile(path).catch((error: unknown) => {
    throw new UsageError(`cannot read the public key ${path}: ${errorText(error)}`);
  });
  const key = ed25519Key(() => createPublicKey(pem.toString().replace(/^\uFEFF/, '')));
  if (!key) throw new UsageError(`${path} is not an Ed25519 public key in PEM, such as a vehicle's seal.pub`);
  return key;
}
