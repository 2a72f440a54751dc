import type { KeyObject } from 'node:crypto';
import { OPENING_TOPIC, SEAL_TOPIC } from './format.js';
import type { Seal } from './format.js';
import { fingerprintOf, keyNamedBy } from './keys.js';
import { LayoutCheck } from './layout-check.js';
import { LEFT_OUT, lossNotedBy } from './loss.js';
import type { LogMessage } from './message.js';
import type { Damage, ScannedRecord } from './mcap-scan.js';
import type { BreakCause, SealBreak, SealReport } from './seal-report.js';
import { digestOf, isSignedBy, sealOf } from './seal.js';

/** Follows a file's chain of seals as it is read. Give it a record's messages before the record. */
export class SealCheck {
  readonly #expectedKey: KeyObject | undefined;
  readonly #layout = new LayoutCheck();
  /** Anything in the file says that it was sealed. Until then a break means nothing. */
  #isSealed = false;
  #hasOpening = false;
  #key: KeyObject | undefined;
  #first: Seal | undefined;
  #last: { digest: string; closes: boolean; stampNs: number } | undefined;
  #chunksIntact = 0;
  #messageNs = 0n;
  #chainBreak: SealBreak | undefined;
  /** Second to a break in the chain: a changed chunk moves all that follows it, and is the better lead. */
  #layoutBreak: SealBreak | undefined;
  /** Damage with no chunk after it may be a write that the power cut short. */
  #tailDamage: SealBreak | undefined;

  constructor(expectedKey: KeyObject | undefined) {
    this.#expectedKey = expectedKey;
  }

  takeMessage({ topic, timeNs, data }: LogMessage): void {
    if (topic === SEAL_TOPIC) {
      this.#isSealed = true;
      this.#messageNs = timeNs;
    } else if (topic === OPENING_TOPIC) {
      const named = keyNamedBy(data);
      this.#isSealed ||= named !== undefined;
      if (!this.#hasOpening) this.#key = named?.key;
      this.#hasOpening = true;
    }
  }

  takeRecord(record: ScannedRecord): void {
    const { offset, bytes, chunk } = record;
    if (chunk) this.#takeChunk(offset, chunk.plain);
    else if (lossNotedBy(bytes) === 'damage') this.takeDamage({ offset, reason: LEFT_OUT });
    if (this.#chainBreak || this.#layoutBreak) return;
    const misfit = this.#layout.misfitOf(record);
    if (misfit) this.#layoutBreak = this.#break('outside_chunks', offset, misfit);
  }

  takeDamage({ offset, reason }: Omit<Damage, 'type'>): void {
    this.#tailDamage ??= this.#break('damage', offset, reason);
  }

  report(isCut: boolean): SealReport {
    const closed = this.#last?.closes ?? false;
    const damage = isCut && !closed ? undefined : this.#tailDamage;
    const found = this.#chainBreak ?? damage ?? this.#layoutBreak;
    const firstBreak = this.#isSealed ? (this.#wrongKey() ?? found) : undefined;
    const status = !this.#isSealed ? 'absent' : firstBreak ? 'broken' : 'valid';
    return {
      status,
      fingerprint: this.#key ? fingerprintOf(this.#key) : null,
      confirmed: status === 'valid' && this.#expectedKey !== undefined,
      closed,
      chunks_intact: this.#chunksIntact,
      previous_seal: this.#first?.previous_sha256 ?? null,
      last_seal: this.#last?.digest ?? null,
      first_break: firstBreak ?? null,
    };
  }

  #takeChunk(offset: number, plain: Buffer): void {
    const seal = sealOf(plain);
    this.#isSealed ||= seal !== undefined;
    this.#chainBreak ??= this.#tailDamage;
    if (!this.#chainBreak) {
      const fault = this.#link(seal, plain);
      if (fault) this.#chainBreak = this.#break(fault[0], offset, fault[1]);
    } else if (this.#chainBreak.cause === 'dropped' && seal?.chunk === this.#chunksIntact) {
      this.#chainBreak = this.#break('reordered', this.#chainBreak.offset, `chunk ${seal.chunk} was moved`);
    }
  }

  /** Adds a chunk to the chain, or says why it does not belong there. */
  #link(seal: Seal | undefined, plain: Buffer): [BreakCause, string] | undefined {
    const due = this.#chunksIntact;
    if (!seal) return ['inserted', `chunk ${due} has no seal`];
    if (!this.#key) return ['no_key', 'the file does not open with the key of its seals'];
    const digest = digestOf(plain);
    if (!isSignedBy(this.#key, digest, seal)) return ['changed', `chunk ${due} is not what was signed`];
    if (seal.chunk > due) return ['dropped', `chunk ${due} is missing, and chunk ${seal.chunk} is next`];
    if (seal.chunk < due) return ['reordered', `chunk ${seal.chunk} stands where chunk ${due} is due`];
    if (this.#last && (this.#last.closes || seal.previous_sha256 !== this.#last.digest)) {
      return ['inserted', `chunk ${due} is from another file`];
    }
    this.#first ??= seal;
    this.#last = { digest: digest.toString('hex'), closes: seal.closes, stampNs: Number(this.#messageNs) };
    this.#chunksIntact++;
    return undefined;
  }

  #wrongKey(): SealBreak | undefined {
    if (!this.#key || !this.#expectedKey || this.#key.equals(this.#expectedKey)) return undefined;
    const [named, given] = [fingerprintOf(this.#key), fingerprintOf(this.#expectedKey)];
    const message = `the record names the key ${named}, and the given key is ${given}`;
    return { cause: 'wrong_key', chunk: 0, offset: 0, after_stamp_ns: null, message };
  }

  #break(cause: BreakCause, offset: number, what: string): SealBreak {
    const stampNs = this.#last?.stampNs ?? null;
    const when = stampNs === null ? '' : `, after ${(stampNs / 1e9).toFixed(1)} s`;
    const message = `${what} (at byte ${offset}${when})`;
    return { cause, chunk: this.#chunksIntact, offset, after_stamp_ns: stampNs, message };
  }
}
