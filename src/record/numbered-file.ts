import fs from 'node:fs';
import { join } from 'node:path';
import { IndexShelf } from './index-shelf.js';

const NAME = /^flight-(\d{6,15})\.mcap$/;

/** A new `flight-000001.mcap`, written durably. Numbers give the order, because a Pi's date can't. */
export class NumberedFile {
  readonly path: string;
  readonly shelf: IndexShelf;
  readonly #descriptor: number;

  /** Takes the number after the highest in `directory`, which is made if it is missing. */
  constructor(directory: string) {
    // A record holds positions, and what people wrote.
    fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
    for (let number = highestNumber(directory) + 1; ; number++) {
      this.path = join(directory, `flight-${String(number).padStart(6, '0')}.mcap`);
      try {
        this.#descriptor = fs.openSync(this.path, 'wx', 0o600);
        break;
      } catch (error) {
        // Another guard that shares the directory took this number first.
        if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
      }
    }
    this.shelf = new IndexShelf(this.path);
    syncDirectory(directory);
  }

  /** Returns once every byte is on the disk. After it throws, the file's end is unknown: write no more. */
  append(bytes: Uint8Array): void {
    for (let offset = 0; offset < bytes.length;) {
      const written = fs.writeSync(this.#descriptor, bytes, offset);
      if (written === 0) throw new Error('the disk accepts no bytes');
      offset += written;
    }
    fs.fdatasyncSync(this.#descriptor);
  }

  close(): void {
    this.shelf.close();
    try {
      fs.closeSync(this.#descriptor);
    } catch {
      // Each append was synced or has thrown, so this error has nothing to add.
    }
  }

  /** Closes and removes a file that never got its opening, so that a full disk gathers no empty files. */
  discard(): void {
    this.close();
    fs.rmSync(this.path, { force: true });
  }
}

/** Undefined if the recorder gives no file this name. */
export function numberOf(name: string): number | undefined {
  const digits = NAME.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function highestNumber(directory: string): number {
  return fs.readdirSync(directory).reduce((highest, name) => Math.max(highest, numberOf(name) ?? 0), 0);
}

/** A new file's name survives a power cut only once its directory is synced. */
function syncDirectory(directory: string): void {
  let descriptor;
  try {
    descriptor = fs.openSync(directory, 'r');
    fs.fsyncSync(descriptor);
  } catch {
    // Some file systems can't sync a directory, and recording on them is better than not recording.
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
