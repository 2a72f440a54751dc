// What the seals of a file show. `verify --json` prints it: add keys, never rename them.

export type BreakCause =
  /** The signature does not fit the chunk. */
  | 'changed'
  | 'dropped'
  /** A chunk is out of its place, or repeated. */
  | 'reordered'
  /** A chunk has no seal, or the seal of another file. */
  | 'inserted'
  /** The header, an index or the summary is not what the chunks imply, or a record is outside the chunks. */
  | 'outside_chunks'
  /** Bytes inside the file can't be read. Accident and intent look the same. */
  | 'damage'
  /** There are seals, but no opening that names their key. */
  | 'no_key'
  | 'wrong_key';

export interface SealBreak {
  cause: BreakCause;
  /** The number of the chunk that was due here, from 0. */
  chunk: number;
  offset: number;
  /** The last stamp of the sound chunks before it. */
  after_stamp_ns: number | null;
  message: string;
}

export interface SealReport {
  status: 'valid' | 'broken' | 'absent';
  /** Of the key that the file names. */
  fingerprint: string | null;
  /** The seals are valid, and made with the key that the reader gave. */
  confirmed: boolean;
  /** The recorder closed the file, and signed that it did. */
  closed: boolean;
  /** How many chunks, from the first, are signed and in order. */
  chunks_intact: number;
  /** The `last_seal` of the file before, or null for the first of a run. */
  previous_seal: string | null;
  /** The digest of the last intact chunk. */
  last_seal: string | null;
  first_break: SealBreak | null;
}

export function describeSeal(seal: SealReport): string {
  if (seal.first_break) return `the seal is broken: ${seal.first_break.message}`;
  if (seal.status === 'absent') return 'the record is not sealed, so a change to it would not show';
  const extent = seal.closed ? 'to its close' : 'as far as it goes, but the recorder did not close it';
  const signer = seal.confirmed ? 'the given key' : 'a key that is unconfirmed without --public-key';
  return `the record is sealed ${extent}; signed by ${signer}: ${seal.fingerprint ?? ''}`;
}
