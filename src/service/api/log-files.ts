// Flight records and their reports, for download.
import { execFile } from 'node:child_process';
import { mkdtemp, open, readdir, rm, stat } from 'node:fs/promises';
import { constants, setPriority, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { errorText } from '../../record/error-text.js';
import type { LogFile } from '../../schema/api.js';
import { Lane } from '../../runtime/threads/lane.js';
import { within } from '../../runtime/threads/within.js';
import { ApiError } from './error.js';

const LOG_NAME = /^flight-\d+\.mcap$/;
const MAX_LISTED = 1000;
const DISK_TIMEOUT_MS = 5000;
const JOB_TIMEOUT_MS = 600_000;
const RECORD_TYPE = 'application/octet-stream';
const CLI = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));

/** A command of ours that writes `file`. */
interface Job {
  command: string[];
  file: string;
  type: string;
}

export class LogFiles {
  readonly #directory: string;
  /** The whole process shares four threads for files, and a stalled disk keeps each one that it gets. */
  readonly #disk = new Lane(16);
  readonly #jobs = new Lane(2);

  constructor(directory: string) {
    this.#directory = resolve(directory);
  }

  list(recordingPath: string): Promise<LogFile[]> {
    return this.#fromDisk(async () => {
      const names = (await readdir(this.#directory)).filter((name) => LOG_NAME.test(name));
      names.sort((a, b) => b.length - a.length || (a < b ? 1 : -1));
      const files: LogFile[] = [];
      for (const name of names.slice(0, MAX_LISTED)) {
        // The space limit may have deleted it since.
        const file = await stat(join(this.#directory, name)).catch(() => undefined);
        if (!file) continue;
        const recording = name === basename(recordingPath);
        files.push({ name, bytes: file.size, modified_at: file.mtime.toISOString(), recording });
      }
      return files;
    });
  }

  /** A record that is still being written has no index yet, so a copy with one is made of it. */
  async download(name: string, recordingPath: string, signal: AbortSignal): Promise<Response> {
    const path = await this.#find(name);
    if (name !== basename(recordingPath)) return this.#fromDisk(() => attachment(path, RECORD_TYPE));
    const job = { command: ['export', path, '--format', 'mcap'], file: name, type: RECORD_TYPE };
    return this.#make(job, `no copy of ${name}`, signal);
  }

  async report(name: string, signal: AbortSignal): Promise<Response> {
    const command = ['report', await this.#find(name)];
    const job = { command, file: name.replace(/mcap$/, 'html'), type: 'text/html; charset=utf-8' };
    return this.#make(job, `no report of ${name}`, signal);
  }

  /** It takes seconds of CPU and much memory, so another process does it, at a low priority. */
  #make({ command, file, type }: Job, failure: string, signal: AbortSignal): Promise<Response> {
    return this.#jobs.run(async () => {
      let folder;
      try {
        folder = await mkdtemp(join(tmpdir(), 'baudguard-download-'));
        const out = join(folder, file);
        const options = { signal, timeout: JOB_TIMEOUT_MS };
        const run = promisify(execFile)(process.execPath, [CLI, ...command, '--out', out], options);
        if (run.child.pid !== undefined) lowerPriority(run.child.pid);
        await run;
        return await attachment(out, type);
      } catch (error) {
        const [said] = (error as { stderr?: string }).stderr?.replace(/^baudguard: /, '').split('\n') ?? [];
        throw new ApiError('unreadable_log', `${failure}: ${said || errorText(error)}`);
      } finally {
        if (folder) await rm(folder, { recursive: true, force: true });
      }
    });
  }

  async #find(name: string): Promise<string> {
    const path = join(this.#directory, name);
    const file = LOG_NAME.test(name) && (await this.#fromDisk(() => stat(path).catch(() => undefined)));
    if (file && file.isFile()) return path;
    throw new ApiError('not_found', 'no such flight record; GET /v1/logs lists them');
  }

  #fromDisk<T>(read: () => Promise<T>): Promise<T> {
    return within(DISK_TIMEOUT_MS, this.#disk.run(read)).catch((error: unknown) => {
      throw new ApiError('busy', `cannot read the folder of flight records: ${errorText(error)}`);
    });
  }
}

function lowerPriority(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // A sandbox may forbid it, and the report is still wanted.
  }
}

async function attachment(path: string, type: string): Promise<Response> {
  const file = await open(path);
  const { size } = await file.stat();
  const headers = {
    'Content-Type': type,
    'Content-Length': String(size),
    'Content-Disposition': `attachment; filename="${basename(path)}"`,
  };
  const stream = file.createReadStream({ end: Math.max(0, size - 1) });
  return new Response(Readable.toWeb(stream) as ReadableStream, { headers });
}
