// The thread that waits for the disk, so that the kernel's thread never does.
import { statfsSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import type { MessagePort } from 'node:worker_threads';
import { UsageError } from '../schema/usage-error.js';
import { unpackBatch } from './batch.js';
import { errorText } from './error-text.js';
import { FlightFiles } from './flight-files.js';
import { FlightLog } from './flight-log.js';
import { SpaceLimit } from './space-limit.js';
import type { Reply, Request, WorkerOptions } from './worker-protocol.js';

const SPACE_CHECK_INTERVAL_MS = 5000;

function freeMbIn(directory: string): number | null {
  try {
    const { bavail, bsize } = statfsSync(directory);
    return Math.floor((bavail * bsize) / 1e6);
  } catch {
    return null;
  }
}

/** Applies the space limit when a file begins, and then every so often. */
function keepToSpaceLimit(
  { directory, config }: WorkerOptions,
  files: FlightFiles,
  reply: (message: Reply) => void,
) {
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

async function serve(port: MessagePort, options: WorkerOptions): Promise<void> {
  const reply = (message: Reply) => port.postMessage(message);
  let log: FlightLog;
  reply({ type: 'loaded' });
  try {
    log = await FlightLog.open({ ...options, onProblem: (message) => reply({ type: 'problem', message }) });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    reply({ type: 'refused', message: error.message });
    return;
  }

  const files = new FlightFiles(options.mayContinueFlight === true);
  let recordsTaken = 0;
  let startsTaken = 0;
  let freeMb = freeMbIn(options.directory);
  setInterval(() => (freeMb = freeMbIn(options.directory)), SPACE_CHECK_INTERVAL_MS).unref();
  function report(): void {
    const { path, wantsNewFile, failure, losses } = log;
    files.noteFile(path);
    reply({ type: 'progress', path, wantsNewFile, failure, losses, freeMb, recordsTaken, startsTaken });
  }

  port.on('message', (request: Request) => {
    switch (request.type) {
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
        // In a worker this ends the thread alone, and with it any reading for the space limit.
        void log.close().then(() => process.exit());
        return;
    }
    report();
  });
  report();
  keepToSpaceLimit(options, files, reply);
}

if (parentPort) await serve(parentPort, workerData as WorkerOptions);
