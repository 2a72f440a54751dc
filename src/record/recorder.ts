import { Child } from '../runtime/threads/child.js';
import type { RecorderHealth } from '../schema/health.js';
import type { LogRecord } from '../schema/records.js';
import { UsageError } from '../schema/usage-error.js';
import { packBatch } from './batch.js';
import { CycleBoundary } from './cycle-boundary.js';
import type { NewFileReason, RecordOptions } from './flight-log.js';
import { joinGaps } from './format.js';
import type { Gap } from './format.js';
import { InForce } from './in-force.js';
import type { Progress, Reply, Request, Setup } from './recorder-protocol.js';

/** Each batch wakes both processes. With a chunk's span, this still keeps a record's wait under a second. */
const BATCH_DELAY_MS = 100;
const BATCH_RECORDS = 256;
/** A healthy SD card pauses for up to a second. */
const STALL_MS = 2000;
/** About a minute and a half of PX4's onboard streams. Beyond it, new records are dropped. */
export const MAX_QUEUED_RECORDS = 50_000;

/** A process that is silent for so long is replaced. By the second, a disk that has only stalled has a gap anyway. */
const HUNG_MS = { loading: 30_000, running: 120_000 };
const OPEN_TIMEOUT_MS = { disk_faults: 5000, anything: 500 };

const NO_FILE_YET: Progress = {
  type: 'progress',
  path: '',
  wantsNewFile: undefined,
  failure: undefined,
  losses: { records: 0, gaps: 0 },
  unwritten: { untilNs: 0 },
  freeMb: null,
  recordsTaken: 0,
  startsTaken: 0,
};

export interface RecorderOptions extends Omit<RecordOptions, 'resumes'> {
  /** The last run may have ended in flight, so the space limit spares the files of that flight. */
  mayContinueFlight?: boolean;
  /** Told of each file that the space limit removes. */
  onDeleted?: (name: string) => void;
}

/**
 * The flight record, written by another process. Its methods are `FlightLog`'s, but only `open` and
 * `close` ever wait. `path` and `wantsNewFile` follow that process a moment later. If it dies, the next
 * `startFile` starts another.
 */
export class Recorder {
  /** Settles when the first file is on the disk, or is known not to be. */
  readonly opened: Promise<void>;
  readonly #options: RecorderOptions;
  readonly #boundary = new CycleBoundary();
  readonly #inForce = new InForce();
  #opening: { resolve(): void; reject(error: Error): void; timer?: NodeJS.Timeout } | undefined;
  /** Undefined while there is none. */
  #process: Child<Request> | undefined;
  /** As the first process found it, since an upgrade may change the files under a running kernel. */
  #kernelVersion: string | undefined;
  #progress = NO_FILE_YET;
  #batch: LogRecord[] = [];
  #timer: NodeJS.Timeout | undefined;
  #recordsSent = 0;
  #lastSentNs = 0;
  #startsSent = 0;
  /** Records that were dropped, of which no process has been told. */
  #dropped: Gap | undefined;
  readonly #droppedTotal = { records: 0, gaps: 0 };
  /** Since when the process has had records and has not answered. */
  #waitingSinceMs: number | undefined;
  /** Runs while the process loads its code. */
  #loading: NodeJS.Timeout | undefined;
  /** From a process's death until the next one has tried its file. */
  #isReplacing = false;
  #isRunning = true;

  private constructor(options: RecorderOptions) {
    this.#options = options;
    this.#kernelVersion = options.kernelVersion;
    this.opened = new Promise((resolve, reject) => (this.#opening = { resolve, reject }));
    // Whoever does not wait for it hears of its failure through `onProblem`.
    this.opened.catch(() => undefined);
    this.#start({});
  }

  /**
   * Resolves once the first file is on the disk. Throws a `UsageError` if it can't be written. With
   * `opensDespite`, it does not wait long for a disk that has stalled. With `anything`, which is for a start in
   * flight, it does not wait at all, and records queue until `opened`.
   */
  static async open(options: RecorderOptions): Promise<Recorder> {
    const recorder = new Recorder(options);
    if (options.opensDespite === 'anything') return recorder;
    await recorder.opened.catch(async (error: unknown) => {
      await recorder.close();
      throw error;
    });
    return recorder;
  }

  /** Whether records are piling up, though none is lost yet. */
  get isBehind(): boolean {
    return this.#queuedRecords > MAX_QUEUED_RECORDS / 5;
  }

  get path(): string {
    return this.#progress.path;
  }

  get wantsNewFile(): NewFileReason | undefined {
    if (!this.#process) return this.#isRunning ? 'error' : undefined;
    const isUpToDate = this.#progress.startsTaken === this.#startsSent;
    return this.#isRunning && isUpToDate ? this.#progress.wantsNewFile : undefined;
  }

  health(): RecorderHealth {
    const { path, losses, freeMb } = this.#progress;
    return {
      ...this.#state(),
      path,
      queued_records: this.#queuedRecords,
      records_lost: losses.records + this.#droppedTotal.records,
      gaps: losses.gaps + this.#droppedTotal.gaps,
      free_mb: freeMb,
    };
  }

  /** Nobody may change `record` afterwards. */
  write(record: LogRecord): void {
    if (!this.#isRunning) return;
    this.#inForce.take(record);
    if (this.#boundary.precedes(record) && this.#batch.length >= BATCH_RECORDS) this.#sendBatch();
    this.#batch.push(record);
    this.#timer ??= setTimeout(() => this.#sendBatch(), BATCH_DELAY_MS);
  }

  startFile(snapshot: string): void {
    if (!this.#isRunning) return;
    this.#sendBatch();
    if (!this.#process) {
      const lost = this.#dropped;
      const resumes = { path: this.path, lost, governance: this.#inForce.summary };
      this.#progress = { ...this.#progress, unwritten: { lost, untilNs: lost?.last_stamp_ns ?? 0 } };
      this.#dropped = undefined;
      this.#start({ snapshot, resumes, opensDespite: 'anything', mayContinueFlight: true });
      return;
    }
    this.#sendGap();
    this.#startsSent++;
    this.#send({ type: 'start_file', snapshot });
  }

  /** Resolves once the file is closed and the process has ended. */
  async close(): Promise<void> {
    if (this.#isRunning) {
      this.#isRunning = false;
      this.#sendBatch();
      this.#sendGap();
      this.#send({ type: 'close' });
    }
    await this.#process?.ended;
  }

  get #queuedRecords(): number {
    return this.#recordsSent - this.#progress.recordsTaken;
  }

  #silentMs(): number {
    return performance.now() - (this.#waitingSinceMs ?? Infinity);
  }

  #state(): Pick<RecorderHealth, 'state' | 'cause'> {
    const { failure } = this.#progress;
    if (!this.#isRunning || this.#isReplacing) return { state: 'stopped', cause: 'the recorder has stopped' };
    if (this.#dropped || this.#silentMs() > STALL_MS)
      return { state: 'stalled', cause: 'the disk is stalled' };
    return failure === undefined ? { state: 'recording', cause: null } : { state: 'failing', cause: failure };
  }

  #start(changes: Partial<Setup>): void {
    const { directory, config, profile, analysis, snapshot, opensDespite, mayContinueFlight } = this.#options;
    const setup: Setup = {
      ...{ directory, config, profile, analysis, snapshot, opensDespite, mayContinueFlight },
      key: this.#options.key?.export({ type: 'pkcs8', format: 'der' }),
      kernelVersion: this.#kernelVersion,
      links: this.#options.links.map(({ id, role }) => ({ id, role })),
      ...changes,
    };
    this.#process = new Child('record/recorder-process.js', [], (reply: Reply) => this.#receive(reply));
    this.#loading = setTimeout(() => this.#process?.kill(), HUNG_MS.loading).unref();
    void this.#process.ended.then((how) => this.#noteEnd(how));
    this.#send({ type: 'open', setup });
  }

  #receive(reply: Reply): void {
    const { onProblem, onDeleted, opensDespite } = this.#options;
    switch (reply.type) {
      case 'loaded':
        this.#kernelVersion = reply.kernelVersion;
        clearTimeout(this.#loading);
        [this.#loading, this.#waitingSinceMs] = [undefined, performance.now()];
        if (opensDespite && this.#opening)
          this.#opening.timer = setTimeout(() => this.#settleOpening(), OPEN_TIMEOUT_MS[opensDespite]);
        break;
      case 'progress':
        [this.#progress, this.#isReplacing] = [reply, false];
        this.#waitingSinceMs = this.#queuedRecords > 0 ? performance.now() : undefined;
        this.#settleOpening();
        break;
      case 'refused':
        this.#isRunning = false;
        this.#settleOpening(new UsageError(reply.message));
        break;
      case 'problem':
        onProblem(reply.message);
        break;
      case 'deleted':
        onDeleted?.(reply.name);
    }
  }

  #settleOpening(error?: Error): void {
    clearTimeout(this.#opening?.timer);
    if (error) this.#opening?.reject(error);
    else this.#opening?.resolve();
    this.#opening = undefined;
  }

  /** The gap runs from the last chunk that the process is known to have written. */
  #noteEnd(how: string): void {
    [this.#process, this.#isReplacing] = [undefined, true];
    clearTimeout(this.#loading);
    const problem = `the recorder has stopped: ${how}`;
    this.#settleOpening(new Error(problem));
    if (!this.#isRunning) return;
    const { path, losses, unwritten } = this.#progress;
    const { lost, unsynced, untilNs } = unwritten;
    const firstNs = unsynced?.first_stamp_ns ?? untilNs;
    const cut: Gap = {
      cause: 'write_failed',
      records_lost: (unsynced?.records_lost ?? 0) + this.#queuedRecords,
      first_stamp_ns: firstNs,
      last_stamp_ns: Math.max(firstNs, this.#lastSentNs),
    };
    this.#droppedTotal.records += cut.records_lost + losses.records;
    this.#droppedTotal.gaps += 1 + losses.gaps;
    const gap = joinGaps(lost, cut);
    this.#dropped = this.#dropped ? joinGaps(gap, this.#dropped) : gap;
    this.#progress = { ...NO_FILE_YET, path };
    this.#recordsSent = this.#startsSent = 0;
    this.#waitingSinceMs = undefined;
    this.#options.onProblem(`${problem}; starting another`);
  }

  #sendBatch(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const records = this.#batch;
    this.#batch = [];
    const [first, last] = [records.at(0), records.at(-1)];
    if (!first || !last) return;

    if (this.#silentMs() > HUNG_MS.running) this.#process?.kill();
    // Once full, the queue must half drain, so that a slow disk gives a few long gaps and not thousands.
    const limit = this.#dropped ? MAX_QUEUED_RECORDS / 2 : MAX_QUEUED_RECORDS;
    if (!this.#process || this.#queuedRecords + records.length > limit) {
      this.#drop(records.length, first.timeNs, last.timeNs);
      return;
    }
    this.#sendGap();
    const batch = packBatch(records);
    this.#recordsSent += records.length;
    this.#lastSentNs = last.timeNs;
    if (!this.#loading) this.#waitingSinceMs ??= performance.now();
    this.#send({ type: 'write', batch });
  }

  #drop(count: number, firstNs: number, lastNs: number): void {
    const isFirstLoss = !this.#dropped;
    this.#dropped = joinGaps(this.#dropped, {
      cause: 'queue_full',
      records_lost: count,
      first_stamp_ns: firstNs,
      last_stamp_ns: lastNs,
    });
    this.#droppedTotal.records += count;
    if (!isFirstLoss) return;
    this.#droppedTotal.gaps++;
    this.#options.onProblem(`the disk is not keeping up with ${this.path}; records are being lost`);
  }

  #sendGap(): void {
    if (!this.#dropped) return;
    this.#send({ type: 'mark_gap', gap: this.#dropped });
    this.#dropped = undefined;
  }

  #send(request: Request): void {
    this.#process?.send(request);
  }
}
