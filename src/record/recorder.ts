import { Worker } from 'node:worker_threads';
import type { RecorderHealth } from '../schema/health.js';
import type { LogRecord } from '../schema/records.js';
import { UsageError } from '../schema/usage-error.js';
import { packBatch } from './batch.js';
import { CycleBoundary } from './cycle-boundary.js';
import { errorText } from './error-text.js';
import type { NewFileReason, RecordOptions } from './flight-log.js';
import { joinGaps } from './format.js';
import type { Gap } from './format.js';
import { kernelVersion } from './kernel-version.js';
import type { Progress, Reply, Request, WorkerOptions } from './worker-protocol.js';

/** A worker can't load TypeScript. This path names the built file from src/ and from dist/ alike. */
const WORKER_URL = new URL('../../dist/record/recorder-worker.js', import.meta.url);

/** Each batch wakes both threads. With a chunk's span, this still keeps a record's wait under a second. */
const BATCH_DELAY_MS = 100;
const BATCH_RECORDS = 256;
/** A healthy SD card pauses for up to a second. */
const STALL_MS = 2000;
/** About a minute and a half of PX4's onboard streams. Beyond it, new records are dropped. */
export const MAX_QUEUED_RECORDS = 50_000;

const OPEN_TIMEOUT_MS = { disk_faults: 5000, anything: 500 };

const NO_FILE_YET: Progress = {
  type: 'progress',
  path: '',
  wantsNewFile: undefined,
  failure: undefined,
  losses: { records: 0, gaps: 0 },
  freeMb: null,
  recordsTaken: 0,
  startsTaken: 0,
};

/** With `timeoutMs`, it also resolves when the disk has taken too long. */
function firstFile(worker: Worker, timeoutMs: number | undefined): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise((opened, failed) => {
    worker.once('error', failed).on('message', (reply: Reply) => {
      if (reply.type === 'progress') opened(undefined);
      else if (reply.type === 'refused') failed(new UsageError(reply.message));
      else if (reply.type === 'loaded' && timeoutMs) timer = setTimeout(opened, timeoutMs);
    });
  }).finally(() => clearTimeout(timer));
}

export interface RecorderOptions extends RecordOptions {
  /** The last run may have ended in flight, so the space limit spares the files of that flight. */
  mayContinueFlight?: boolean;
  /** Told of each file that the space limit removes. */
  onDeleted?: (name: string) => void;
}

/**
 * The flight record, written by a worker thread. Its methods are `FlightLog`'s, but only `open` and
 * `close` ever wait. `path` and `wantsNewFile` follow the worker a moment later.
 */
export class Recorder {
  /** Settles when the first file is on the disk, or is known not to be. */
  readonly opened: Promise<unknown>;
  readonly #worker: Worker;
  readonly #onProblem: (message: string) => void;
  readonly #exited: Promise<unknown>;
  readonly #boundary = new CycleBoundary();
  #progress = NO_FILE_YET;
  #batch: LogRecord[] = [];
  #timer: NodeJS.Timeout | undefined;
  #recordsSent = 0;
  #startsSent = 0;
  /** Records dropped since the queue filled, of which the worker has not been told. */
  #dropped: Gap | undefined;
  readonly #droppedTotal = { records: 0, gaps: 0 };
  /** Since when the worker has had records and has not answered. */
  #waitingSinceMs: number | undefined;
  #isRunning = true;

  private constructor(worker: Worker, { onProblem, onDeleted, opensDespite }: RecorderOptions) {
    this.#worker = worker;
    this.#onProblem = onProblem;
    this.opened = firstFile(worker, opensDespite && OPEN_TIMEOUT_MS[opensDespite]);
    // Whoever does not wait for it hears of its failure through `onProblem`.
    this.opened.catch(() => undefined);
    this.#exited = new Promise((resolve) => worker.once('exit', resolve));
    worker.on('message', (reply: Reply) => {
      if (reply.type === 'progress') this.#noteProgress(reply);
      else if (reply.type === 'problem') onProblem(reply.message);
      else if (reply.type === 'deleted') onDeleted?.(reply.name);
      else if (reply.type === 'refused') this.#isRunning = false;
      else this.#waitingSinceMs = performance.now();
    });
    worker.on('error', (error) => {
      this.#isRunning = false;
      onProblem(`the recorder has stopped: ${errorText(error)}; nothing is being recorded`);
    });
  }

  /**
   * Resolves once the first file is on the disk. Throws a `UsageError` if it can't be written. With
   * `opensDespite`, it does not wait long for a disk that has stalled. With `anything`, which is for a start in
   * flight, it does not wait at all, and records queue until `opened`.
   */
  static async open(options: RecorderOptions): Promise<Recorder> {
    const { directory, config, profile, analysis, snapshot, key, opensDespite } = options;
    const workerData: WorkerOptions = {
      ...{ directory, config, profile, analysis, snapshot, key, opensDespite },
      mayContinueFlight: options.mayContinueFlight,
      kernelVersion: options.kernelVersion ?? kernelVersion(),
      links: options.links.map(({ id, role }) => ({ id, role })),
    };
    // A worker would inherit the flags of our process, and refuses some of them.
    const worker = new Worker(WORKER_URL, { workerData, execArgv: [] });
    const recorder = new Recorder(worker, options);
    if (opensDespite !== 'anything') await recorder.opened;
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
    if (this.#boundary.precedes(record) && this.#batch.length >= BATCH_RECORDS) this.#sendBatch();
    this.#batch.push(record);
    this.#timer ??= setTimeout(() => this.#sendBatch(), BATCH_DELAY_MS);
  }

  startFile(snapshot: string): void {
    if (!this.#isRunning) return;
    this.#sendBatch();
    this.#sendGap();
    this.#startsSent++;
    this.#send({ type: 'start_file', snapshot });
  }

  /** Resolves once the file is closed and the worker has ended. */
  async close(): Promise<void> {
    if (this.#isRunning) {
      this.#isRunning = false;
      this.#sendBatch();
      this.#sendGap();
      this.#send({ type: 'close' });
    }
    await this.#exited;
  }

  get #queuedRecords(): number {
    return this.#recordsSent - this.#progress.recordsTaken;
  }

  #state(): Pick<RecorderHealth, 'state' | 'cause'> {
    const { failure } = this.#progress;
    if (!this.#isRunning) return { state: 'stopped', cause: 'the recorder has stopped' };
    if (this.#dropped || performance.now() - (this.#waitingSinceMs ?? Infinity) > STALL_MS)
      return { state: 'stalled', cause: 'the disk is stalled' };
    return failure === undefined ? { state: 'recording', cause: null } : { state: 'failing', cause: failure };
  }

  #noteProgress(progress: Progress): void {
    this.#progress = progress;
    this.#waitingSinceMs = this.#queuedRecords > 0 ? performance.now() : undefined;
  }

  #sendBatch(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const records = this.#batch;
    this.#batch = [];
    const [first, last] = [records.at(0), records.at(-1)];
    if (!first || !last) return;

    // Once full, the queue must half drain, so that a slow disk gives a few long gaps and not thousands.
    const limit = this.#dropped ? MAX_QUEUED_RECORDS / 2 : MAX_QUEUED_RECORDS;
    if (this.#queuedRecords + records.length > limit) {
      this.#drop(records.length, first.timeNs, last.timeNs);
      return;
    }
    this.#sendGap();
    const batch = packBatch(records);
    this.#recordsSent += records.length;
    if (this.#progress !== NO_FILE_YET) this.#waitingSinceMs ??= performance.now();
    this.#send({ type: 'write', batch }, [batch.frameBytes]);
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
    this.#onProblem(`the disk is not keeping up with ${this.path}; records are being lost`);
  }

  #sendGap(): void {
    if (!this.#dropped) return;
    this.#send({ type: 'mark_gap', gap: this.#dropped });
    this.#dropped = undefined;
  }

  #send(request: Request, moved: ArrayBuffer[] = []): void {
    this.#worker.postMessage(request, moved);
  }
}
