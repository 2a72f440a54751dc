// What a run leaves in the state folder, so that a restart in flight can go on from it.
import { constants, readFileSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { errorCode, errorText } from '../../record/error-text.js';
import { type Memory, memorySchema, type PersistedState } from '../../schema/host.js';
import { within } from '../threads/within.js';

const NAME = 'flight-state.json';
const VERSION = 1;
/** The text is padded to one sector, which a disk writes whole or not at all. */
const FILE_BYTES = 512;
const READ_TIMEOUT_MS = 5000;
const CLOSE_TIMEOUT_MS = 2000;
/** In flight the file is rewritten this often, since its age tells one flight from the next. */
const REFRESH_S = 5;

const fileSchema = z.object({
  version: z.literal(VERSION),
  computer_boot_id: z.string().nullable(),
  computer_uptime_s: z.number(),
  memory: memorySchema,
});

/** Linux's name for this start of the computer. With the uptime it is a clock that never jumps. */
function bootId(): string | null {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  } catch {
    return null;
  }
}

async function readStart(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(FILE_BYTES));
    return buffer.toString('utf8', 0, bytesRead);
  } finally {
    await file.close();
  }
}

/** All but the clocks, which change in every cycle. */
const gistOf = (memory: Memory) =>
  JSON.stringify(memory, (key, value: unknown) => (key.endsWith('boot_s') ? undefined : value));

/** No method throws, and `keep` never waits. */
export class MemoryFile {
  readonly #path: string;
  readonly #onProblem: (message: string) => void;
  readonly #bootId = bootId();
  #kept = { gist: '', atS: -Infinity };
  /** The newest text, while an older one is being written. */
  #waiting: string | undefined;
  #writing: Promise<void> | undefined;
  #syncing: Promise<void> | undefined;
  #file: FileHandle | undefined;
  #isFailing = false;

  constructor(stateDir: string, onProblem: (message: string) => void) {
    this.#path = join(stateDir, NAME);
    this.#onProblem = onProblem;
  }

  async recall(): Promise<PersistedState | undefined> {
    try {
      const stored = fileSchema.safeParse(JSON.parse(await within(READ_TIMEOUT_MS, readStart(this.#path))));
      if (!stored.success) throw new Error(`it is not of version ${VERSION}`);
      const { computer_boot_id, computer_uptime_s, memory } = stored.data;
      const isSameBoot = this.#bootId !== null && computer_boot_id === this.#bootId;
      return { kind: 'restarted', memory, age_s: isSameBoot ? uptime() - computer_uptime_s : null };
    } catch (error) {
      const cause = error instanceof SyntaxError ? 'it is not JSON' : errorText(error);
      if (errorCode(error) !== 'ENOENT')
        this.#onProblem(`cannot read ${this.#path}: ${cause}; any latch of the last run is forgotten`);
      return undefined;
    }
  }

  /** Call each cycle. It writes only what has changed, or is due. */
  keep(memory: Memory | undefined, nowS: number): void {
    if (!memory) return;
    const gist = gistOf(memory);
    const isDue = (memory.flight !== null || this.#isFailing) && nowS - this.#kept.atS >= REFRESH_S;
    if (gist === this.#kept.gist && !isDue) return;
    this.#kept = { gist, atS: nowS };
    const stored = { version: VERSION, computer_boot_id: this.#bootId, computer_uptime_s: uptime(), memory };
    this.#waiting = `${JSON.stringify(stored).padEnd(FILE_BYTES - 1)}\n`;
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
      const text = this.#waiting;
      this.#waiting = undefined;
      await this.#write(text).catch((error: unknown) => this.#fail(error));
    }
    this.#writing = undefined;
  }

  /** In place, which needs no free space. A write outlasts kill -9 at once, so none waits for a sync. */
  async #write(text: string): Promise<void> {
    const file = (this.#file ??= await open(this.#path, constants.O_WRONLY | constants.O_CREAT));
    await file.write(text, 0);
    this.#isFailing = false;
    this.#syncing ??= file
      .datasync()
      .catch((error: unknown) => this.#fail(error))
      .finally(() => (this.#syncing = undefined));
  }

  #fail(error: unknown): void {
    if (!this.#isFailing)
      this.#onProblem(`cannot write ${this.#path}: ${errorText(error)}; a restart may forget a latch`);
    this.#isFailing = true;
  }
}
