// The process that waits for the record's disk, so that the guard never does.
import { createPrivateKey } from 'node:crypto';
import { statfsSync } from 'node:fs';
import { outlastSignals, sweepHeapRegularly } from '../runtime/threads/child.js';
import { UsageError } from '../schema/usage-error.js';
import { unpackBatch } from './batch.js';
import { errorText } from './error-text.js';
import { FlightFiles } from './flight-files.js';
import { FlightLog } from './flight-log.js';
import { kernelVersion } from './kernel-version.js';
import type { Reply, Request, Setup } from './recorder-protocol.js';
import { SpaceLimit } from './space-limit.js';

const SPACE_CHECK_INTERVAL_MS = 5000;

function reply(message: Reply, onSent: () => void = () => undefined): void {
  process.send?.(message, onSent);
}

function freeMbIn(directory: string): number | null {
  try {
    const { bavail, bsize } = statfsSync(directory);
    return Math.floor((bavail * bsize) / 1e6);
  } catch {
    return null;
  }
}

/** Applies the space limit when a file begins, and then every so often. */
function keepToSpaceLimit({ directory, config }: Setup, files: FlightFiles): void {
  if (config.max_log_dir_mb === undefined) return;
  const limit = new SpaceLimit(directory, config.max_log_dir_mb);
  let enforcedPath = '';
  async function enforce(): Promise<void> {
    const { path, firstPath, continuesLastRun } = files;
    try {
      const keptPath = continuesLastRun ? await limit.startOfFlightBefore(firstPath) : firstPath;
      await limit.enforce(keptPath, path !== enforcedPath, (name) => reply({ type: 'deleted', name }));
    } catch (error) {
      if (path !== enforcedPath)
        reply({ type: 'problem', message: `cannot tidy ${directory}: ${errorText(error)}` });
    }
    enforcedPath = path;
    setTimeout(() => void enforce(), SPACE_CHECK_INTERVAL_MS).unref();
  }
  void enforce();
}

/** Resolves to what takes the later requests. */
async function open(options: Setup): Promise<(request: Request) => void> {
  let log: FlightLog;
  const key = options.key && createPrivateKey({ key: options.key, format: 'der', type: 'pkcs8' });
  reply({ type: 'loaded', kernelVersion: options.kernelVersion ?? kernelVersion() });
  try {
    log = await FlightLog.open({
      ...options,
      key,
      onProblem: (message) => reply({ type: 'problem', message }),
    });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    reply({ type: 'refused', message: error.message }, () => process.exit());
    return () => undefined;
  }

  const files = new FlightFiles(options.mayContinueFlight === true);
  let recordsTaken = 0;
  let startsTaken = 0;
  let freeMb = freeMbIn(options.directory);
  setInterval(() => (freeMb = freeMbIn(options.directory)), SPACE_CHECK_INTERVAL_MS).unref();
  function report(onSent?: () => void): void {
    const { path, wantsNewFile, failure, losses, unwritten } = log;
    files.noteFile(path);
    reply(
      { type: 'progress', path, wantsNewFile, failure, losses, unwritten, freeMb, recordsTaken, startsTaken },
      onSent,
    );
  }

  report();
  keepToSpaceLimit(options, files);
  return (request) => {
    switch (request.type) {
      case 'open':
        break;
      case 'write':
        for (const record of unpackBatch(request.batch)) {
          log.write(record);
          files.noteRecord(record);
        }
        recordsTaken += request.batch.records.length;
        break;
      case 'mark_gap':
        log.markGap(request.gap);
        break;
      case 'start_file':
        log.startFile(request.snapshot);
        startsTaken++;
        break;
      case 'close':
        // That also ends any reading for the space limit.
        void log.close().then(() => report(() => process.exit()));
        return;
    }
    report();
  };
}

outlastSignals();
sweepHeapRegularly();

let opened: ReturnType<typeof open> | undefined;
process.on('message', (request: Request) => {
  if (request.type === 'open') opened = open(request.setup);
  else void opened?.then((take) => take(request));
});
