import type { KeyObject } from 'node:crypto';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import type { Config } from '../schema/config.js';
import type { LinkName } from '../schema/events.js';
import type { Profile } from '../schema/profile.js';
import { RECORD_FORMAT_VERSION, GAP_TOPIC, OPENING_TOPIC, joinGaps } from './format.js';
import type { LogRecord } from '../schema/records.js';
import { UsageError } from '../schema/usage-error.js';
import { CHANNELS } from './channels.js';
import { CycleBoundary } from './cycle-boundary.js';
import { isDiskFault } from './disk-fault.js';
import { errorText } from './error-text.js';
import type { Gap, Opening } from './format.js';
import { InForce } from './in-force.js';
import { kernelVersion } from './kernel-version.js';
import { spellPublicKey } from './keys.js';
import { KnownParameters } from './known-parameters.js';
import { McapWriter } from './mcap-writer.js';
import { NumberedFile } from './numbered-file.js';
import { RecordWriter } from './record-writer.js';
import { Sealer } from './seal.js';
import { loadZstd } from './zstd.js';
import type { Zstd } from './zstd.js';

const PACKAGE = createRequire(import.meta.url)('../../package.json') as { version: string };

/** The next record ends a chunk this old. It comes within 0.2 s, so no record waits over a second. */
const CHUNK_SPAN_NS = 0.75e9;
const MAX_CHUNK_BYTES = 1 << 20;
/** How long to leave a disk alone after it refused a new file. */
const RETRY_AFTER_NS = 5e9;

export interface RecordOptions {
  directory: string;
  config: Config;
  profile?: Profile;
  analysis?: boolean;
  links: readonly LinkName[];
  /** The kernel's state before the first record. */
  snapshot: string;
  /** The private Ed25519 key that seals the record. Without one it is unsealed. */
  key?: KeyObject;
  /** Defaults to that of the kernel beside this file. */
  kernelVersion?: string;
  /** What `open` goes on without a first file for: a full, read-only or broken disk, or any error at all. */
  opensDespite?: 'disk_faults' | 'anything';
  /** For a log that takes over in the middle of a run, from one that has died. */
  resumes?: { path: string; lost: Gap | undefined; governance: Opening['governance'] };
  /** Told, in one line, whenever records are lost. */
  onProblem: (message: string) => void;
}

export type NewFileReason = 'size' | 'error';

interface OpenFile {
  file: NumberedFile;
  writer: RecordWriter;
  /** A file that holds only its opening is never too large, or a small limit would rotate for ever. */
  openingBytes: number;
}

/**
 * The flight record, written on the calling thread, which therefore waits for the disk. `Recorder` runs
 * one in a process of its own. Once it is open, no trouble with the disk throws: it becomes a problem and a gap.
 *
 * ```ts
 * const log = await FlightLog.open({ directory, config, links, snapshot: kernel.snapshot(), onProblem });
 * log.write(record);
 * if (log.wantsNewFile === 'error') log.startFile(kernel.snapshot());
 * await log.close();
 * ```
 */
export class FlightLog {
  /** Totals of what the disk refused. */
  readonly losses = { records: 0, gaps: 0 };
  readonly #options: RecordOptions;
  readonly #zstd: Zstd;
  readonly #sealer: Sealer | undefined;
  readonly #boundary = new CycleBoundary();
  readonly #inForce: InForce;
  readonly #parameters: KnownParameters;
  /** Undefined between a failed write and the next file, and after `close`. */
  #open: OpenFile | undefined;
  #path: string;
  #nowNs = 0;
  /** The gap that there would be if the open chunk never reached the disk. */
  #unsynced: Gap | undefined;
  /** Records lost to a failed write, which the next file will own up to. */
  #lost: Gap | undefined;
  #failure: string | undefined;
  #retryAtNs = 0;
  #isClosed = false;

  private constructor(options: RecordOptions, zstd: Zstd) {
    this.#options = options;
    this.#zstd = zstd;
    this.#inForce = new InForce(options.resumes?.governance);
    this.#path = options.resumes?.path ?? '';
    this.#lost = options.resumes?.lost;
    this.#nowNs = this.#lost?.last_stamp_ns ?? 0;
    this.#sealer = options.key && new Sealer(options.key);
    this.#parameters = new KnownParameters(
      options.links.filter(({ role }) => role === 'autopilot').map(({ id }) => id),
    );
  }

  /** Resolves once the first file is on the disk. Throws a `UsageError` if it can't be written. */
  static async open(options: RecordOptions): Promise<FlightLog> {
    const log = new FlightLog(options, await loadZstd());
    try {
      log.#beginFile(options.snapshot);
    } catch (error) {
      const { opensDespite, directory } = options;
      if (opensDespite !== 'anything' && !(opensDespite && isDiskFault(error)))
        throw new UsageError(`cannot write the flight record in ${directory}: ${errorText(error)}`);
      log.#goWithoutFile(error);
    }
    return log;
  }

  /** The newest file. */
  get path(): string {
    return this.#path;
  }

  /** What no file would hold or own up to, should this process die now. `losses` counts only `lost`. */
  get unwritten(): { lost?: Gap; unsynced?: Gap; untilNs: number } {
    return { lost: this.#lost, unsynced: this.#unsynced, untilNs: this.#nowNs };
  }

  /** What the disk said, while nothing is being recorded. */
  get failure(): string | undefined {
    return this.#failure;
  }

  /** Why `startFile` should be called: on `error` at once, and on `size` when the vehicle is disarmed. */
  get wantsNewFile(): NewFileReason | undefined {
    if (this.#isClosed) return undefined;
    if (!this.#open) return this.#nowNs >= this.#retryAtNs ? 'error' : undefined;
    const { writer, openingBytes } = this.#open;
    const limitBytes = Math.max(this.#options.config.max_log_file_mb * 1e6, openingBytes);
    return writer.sizeBytes > limitBytes ? 'size' : undefined;
  }

  write(record: LogRecord): void {
    if (this.#isClosed) return;
    this.#inForce.take(record);
    const hasStamp = Number.isSafeInteger(record.timeNs) && record.timeNs >= 0;
    if (hasStamp) this.#nowNs = Math.max(this.#nowNs, record.timeNs);
    if (this.#boundary.precedes(record) && this.#isChunkDue()) this.#commit((writer) => writer.endChunk());
    try {
      if (!hasStamp) throw new Error(`${record.timeNs} is not a stamp`);
      this.#open?.writer.addRecord(record);
      if (record.topic === '/mavlink/frames') this.#parameters.take(record.message);
    } catch (error) {
      this.#options.onProblem(`a record on ${record.topic} is lost: ${errorText(error)}`);
      this.markGap(this.#gapOfOne('bad_record'));
      return;
    }
    this.#account(this.#gapOfOne('write_failed'));
  }

  /** Records that records are missing here. */
  markGap(gap: Gap): void {
    this.#inForce.noteLoss();
    this.#parameters.noteLoss();
    this.#nowNs = Math.max(this.#nowNs, gap.last_stamp_ns);
    this.#open?.writer.addJson(GAP_TOPIC, this.#nowNs, JSON.stringify(gap));
    this.#account(gap);
  }

  /** Closes the current file and begins the next. Call it between two steps of the kernel. */
  startFile(snapshot: string): void {
    if (this.#isClosed) return;
    this.#endFile();
    try {
      this.#beginFile(snapshot);
    } catch (error) {
      this.#goWithoutFile(error);
    }
  }

  /** Writes what is pending, then the index. Later records are ignored. */
  close(): Promise<void> {
    this.#isClosed = true;
    this.#endFile();
    return Promise.resolve();
  }

  #goWithoutFile(error: unknown): void {
    this.#fail(error);
    this.#retryAtNs = this.#nowNs + RETRY_AFTER_NS;
    const { directory, onProblem } = this.#options;
    onProblem(`cannot start a file in ${directory}: ${errorText(error)}; nothing is being recorded`);
  }

  #isChunkDue(): boolean {
    if (!this.#open || !this.#unsynced) return false;
    const ageNs = this.#nowNs - this.#unsynced.first_stamp_ns;
    // An analysis can be made again, so it need not reach the disk each second of the flight.
    const isOld = ageNs >= CHUNK_SPAN_NS && !this.#options.analysis;
    return isOld || this.#open.writer.pendingBytes >= MAX_CHUNK_BYTES;
  }

  #gapOfOne(cause: Gap['cause']): Gap {
    return { cause, records_lost: 1, first_stamp_ns: this.#nowNs, last_stamp_ns: this.#nowNs };
  }

  #account(records: Gap): void {
    if (this.#open) this.#unsynced = joinGaps(this.#unsynced, records);
    else this.#lose(records);
  }

  #lose(records: Gap): void {
    this.#lost = joinGaps(this.#lost, records);
    this.losses.records += records.records_lost;
  }

  #fail(error: unknown): void {
    if (this.#failure === undefined) this.losses.gaps++;
    this.#failure = errorText(error);
  }

  /** Gives the file up if `write` fails: going on after a partial write would corrupt it. */
  #commit(write: (writer: RecordWriter) => void): void {
    if (!this.#open) return;
    try {
      write(this.#open.writer);
    } catch (error) {
      this.#open.file.close();
      this.#open = undefined;
      this.#fail(error);
      if (this.#unsynced) this.#lose({ ...this.#unsynced, cause: 'write_failed' });
      this.#options.onProblem(`cannot write ${this.#path}: ${errorText(error)}; the file ends here`);
    }
    this.#unsynced = undefined;
  }

  #endFile(): void {
    this.#commit((writer) => writer.endChunk());
    this.#commit((writer) => writer.end());
    this.#open?.file.close();
    this.#open = undefined;
  }

  #beginFile(snapshot: string): void {
    const file = new NumberedFile(this.#options.directory);
    const append = (bytes: Uint8Array) => file.append(bytes);
    const writer = new RecordWriter(new McapWriter(append, CHANNELS, this.#zstd, this.#sealer, file.shelf));
    try {
      writer.addJson(OPENING_TOPIC, this.#nowNs, JSON.stringify(this.#opening(snapshot)));
      if (this.#lost) writer.addJson(GAP_TOPIC, this.#nowNs, JSON.stringify(this.#lost));
      writer.endChunk();
    } catch (error) {
      file.discard();
      throw error;
    }
    this.#open = { file, writer, openingBytes: writer.sizeBytes };
    this.#path = file.path;
    this.#lost = this.#failure = undefined;
  }

  #opening(snapshot: string): Opening {
    const { config, profile = null, analysis = false, links, key } = this.#options;
    return {
      format_version: RECORD_FORMAT_VERSION,
      package_version: PACKAGE.version,
      kernel_version: this.#options.kernelVersion ?? kernelVersion(),
      public_key: key ? spellPublicKey(key) : null,
      enforced: !config.monitor && !analysis,
      analysis,
      // A tile server's address may hold its key, and records are passed on.
      config: { ...config, map: {} },
      profile,
      links: links.map(({ id, role }) => ({ id, role })),
      governance: this.#inForce.summary,
      parameter_frames: this.#parameters.frames,
      kernel_snapshot: snapshot,
      previous_file: this.#path === '' ? null : basename(this.#path),
      untrusted_wall_clock: new Date().toISOString(),
    };
  }
}
