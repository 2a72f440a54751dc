// A seal is the last message of its chunk, and the signature is its last value. So a whole chunk is always a
// sealed one, wherever the file is cut, and the signature covers the rest of its own message too.
import { createHash, sign, verify } from 'node:crypto';
import type { KeyObject } from 'node:crypto';
import type { Seal } from './format.js';

/** Keeps a seal from being taken for any other signature of the same key. */
const PURPOSE = Buffer.from('baudguard seal 1\n');
const SIGNATURE_DIGITS = 128;
const UNSIGNED_BYTES = SIGNATURE_DIGITS + '"}'.length;

const LONGEST_SEAL_BYTES = 300;
const SEAL =
  /\{"chunk":(?:0|[1-9]\d{0,14}),"closes":(?:true|false),"previous_sha256":(?:null|"[\da-f]{64}"),"signature":"[\da-f]{128}"\}$/;

/** The SHA-256 of a chunk's records up to the signature: its link in the chain. */
export function digestOf(plain: Buffer): Buffer {
  return createHash('sha256').update(plain.subarray(0, -UNSIGNED_BYTES)).digest();
}

/** The seal that a chunk's records end in. */
export function sealOf(plain: Buffer): Seal | undefined {
  const json = SEAL.exec(plain.subarray(-LONGEST_SEAL_BYTES).toString('latin1'))?.[0];
  return json === undefined ? undefined : (JSON.parse(json) as Seal);
}

export function isSignedBy(publicKey: KeyObject, digest: Buffer, { signature }: Seal): boolean {
  return verify(null, Buffer.concat([PURPOSE, digest]), publicKey, Buffer.from(signature, 'hex'));
}

/** Signs the chunks of one run, across its files. */
export class Sealer {
  readonly #privateKey: KeyObject;
  #previous: string | null = null;

  constructor(privateKey: KeyObject) {
    this.#privateKey = privateKey;
  }

  /** The message that must end the next chunk, with room for the signature. */
  unsigned(chunk: number, closes: boolean): string {
    const signature = '0'.repeat(SIGNATURE_DIGITS);
    return JSON.stringify({ chunk, closes, previous_sha256: this.#previous, signature } satisfies Seal);
  }

  /** Fills the signature in, and returns the chunk's digest. */
  sign(plain: Buffer): Buffer {
    const digest = digestOf(plain);
    const signature = sign(null, Buffer.concat([PURPOSE, digest]), this.#privateKey);
    plain.write(signature.toString('hex'), plain.length - UNSIGNED_BYTES, 'latin1');
    return digest;
  }

  extendChain(digest: Buffer): void {
    this.#previous = digest.toString('hex');
  }
}
