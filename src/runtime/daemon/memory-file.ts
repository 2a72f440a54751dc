// What a run leaves in the state folder: a latch or a kill, and what a restart in flight needs to go on.
import { constants, createReadStream } from 'node:fs';
import { type FileHandle, open, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { errorCode, errorText } from '../../record/error-text.js';
import type { HostEvent, Memory } from '../../schema/host.js';
import { asStateFile } from '../../schema/state-file-check.js';
import type { StateFiles } from '../../schema/state-files.js';
import { within } from '../threads/within.js';
import { now, secondsSince } from './computer-clock.js';
import { syncFolder } from './sync-folder.js';

const NAME = 'flight-state.json';
const VERSION = 1;
/** One block of a file system. The text is padded to it, so that a later write needs no free space. */
const FILE_BYTES = 4096;
const READ_TIMEOUT_MS = 5000;
const CLOSE_TIMEOUT_MS = 2000;
/** In flight the file is rewritten this often, since its age tells one flight from the next. */
const REFRESH_S = 5;

type Stored = StateFiles['flightState'];

export type Recalled = Extract<HostEvent, { kind: 'restarted' | 'state_unreadable' }>;

export const mayBeInFlight = (recalled: Recalled | undefined): boolean =>
  recalled !== undefined && (recalled.kind === 'state_unreadable' || recalled.memory.flight !== null);

export const memoryPath = (stateDir: string): string => join(stateDir, NAME);

/**
 * Undefined if no guard has left a file.
 *
 * @throws Error, which names the file and the cause, if it may hold a latch that can't be read.
 */
export async function readMemory(stateDir: string): Promise<Stored | undefined> {
  const path = memoryPath(stateDir);
  try {
    const content = await within(READ_TIMEOUT_MS, json(createReadStream(path, { end: FILE_BYTES - 1 })));
    const stored = asStateFile('flightState', content);
    if (!stored) throw new Error(`it is not of version ${VERSION}`);
    return stored;
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return undefined;
    const cause = error instanceof SyntaxError ? 'it is not JSON' : errorText(error);
    throw new Error(`cannot read ${path}: ${cause}`, { cause: error });
  }
}

const textOf = (stored: Stored) => `${JSON.stringify(stored).padEnd(FILE_BYTES - 1)}\n`;

/** A new file gets its name when it is whole. A full disk would leave an empty one, which reads as a lost latch. */
async function openInPlace(path: string, first: Stored): Promise<FileHandle> {
  return open(path, constants.O_WRONLY).catch(async (error: unknown) => {
    if (errorCode(error) !== 'ENOENT') throw error;
    await writeFile(`${path}.new`, textOf(first), { mode: 0o600, flush: true });
    await rename(`${path}.new`, path);
    return open(path, constants.O_WRONLY);
  });
}

async function overwrite(file: FileHandle, stored: Stored): Promise<void> {
  const { bytesWritten } = await file.write(textOf(stored), 0);
  if (bytesWritten !== FILE_BYTES) throw new Error(`${bytesWritten} bytes were written, not ${FILE_BYTES}`);
}

/** For a command that holds the folder's lock. It is on the disk when this resolves. */
export async function writeMemory(stateDir: string, stored: Stored): Promise<void> {
  const file = await openInPlace(memoryPath(stateDir), stored);
  await overwrite(file, stored)
    .then(() => file.datasync())
    .finally(() => file.close());
}

/** All but the clocks, which change in every cycle. */
const gistOf = (memory: Memory) =>
  JSON.stringify(memory, (key, value: unknown) => (key.endsWith('boot_s') ? undefined : value));

/** No method throws, and `keep` never waits. */
export class MemoryFile {
  readonly #stateDir: string;
  readonly #onProblem: (message: string) => void;
  #recalled: Stored | undefined;
  #kept = { gist: '', atS: -Infinity };
  /** The newest state, while an older one is being written. */
  #waiting: Stored | undefined;
  #writing: Promise<void> | undefined;
  #isUnsynced = false;
  #syncing: Promise<void> | undefined;
  #isNameSynced = false;
  #file: FileHandle | undefined;
  #failure: string | undefined;

  constructor(stateDir: string, onProblem: (message: string) => void) {
    this.#stateDir = stateDir;
    this.#onProblem = onProblem;
  }

  /** Why the file can't be written, while it can't. */
  get failure(): string | undefined {
    return this.#failure;
  }

  async recall(): Promise<Recalled | undefined> {
    try {
      const stored = (this.#recalled = await readMemory(this.#stateDir));
      if (!stored) return undefined;
      // Where starts have no name, an uptime may be of an earlier one.
      const age_s = stored.computer_boot_id === null ? null : secondsSince(stored);
      return { kind: 'restarted', memory: stored.memory, age_s };
    } catch (error) {
      this.#onProblem(`${errorText(error)}; it may have held a latch, so the guard starts latched`);
      return { kind: 'state_unreadable' };
    }
  }

  /** Call each cycle. It writes only what has changed, or is due. */
  keep(memory: Memory | undefined, nowS: number): void {
    if (!memory) return;
    const gist = gistOf(memory);
    const isDue =
      (memory.flight !== null || this.#failure !== undefined) && nowS - this.#kept.atS >= REFRESH_S;
    if (gist === this.#kept.gist && !isDue) return;
    this.#kept = { gist, atS: nowS };
    // An order may amend the last run's memory. Its date must stay, or the two clocks would deny that it is this flight.
    const isAmended = memory.autopilot_boot_s === this.#recalled?.memory.autopilot_boot_s;
    this.#waiting = { version: VERSION, ...now(), ...(isAmended && this.#recalled), memory };
    this.#writing ??= this.#writeAll();
  }

  async close(): Promise<void> {
    const closed = (async () => {
      await this.#writing;
      await this.#syncing;
      await this.#file?.close();
    })();
    await within(CLOSE_TIMEOUT_MS, closed).catch(() => undefined);
  }

  /** One write at a time, so that a stalled disk cannot take every thread of Node's pool. */
  async #writeAll(): Promise<void> {
    while (this.#waiting !== undefined) {
      const stored = this.#waiting;
      this.#waiting = undefined;
      await this.#write(stored).catch((error: unknown) => this.#fail(error));
    }
    this.#writing = undefined;
  }

  /** A write outlasts kill -9 at once, so none waits for a sync. */
  async #write(stored: Stored): Promise<void> {
    const file = (this.#file ??= await openInPlace(memoryPath(this.#stateDir), stored));
    await overwrite(file, stored);
    this.#failure = undefined;
    this.#isUnsynced = true;
    this.#syncing ??= this.#syncAll(file);
  }

  /** A sync that is under way may miss a later write, and after landing no other follows. */
  async #syncAll(file: FileHandle): Promise<void> {
    while (this.#isUnsynced) {
      this.#isUnsynced = false;
      await file.datasync().catch((error: unknown) => this.#fail(error));
      if (!this.#isNameSynced) await syncFolder(this.#stateDir);
      this.#isNameSynced = true;
    }
    this.#syncing = undefined;
  }

  #fail(error: unknown): void {
    const failure = `cannot write ${memoryPath(this.#stateDir)}: ${errorText(error)}; a restart may forget a latch`;
    if (this.#failure === undefined) this.#onProblem(failure);
    this.#failure = failure;
  }
}
