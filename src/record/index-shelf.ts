import fs from 'node:fs';

/**
 * Holds a file's chunk indexes until it ends. In memory they would take a megabyte more with every hour, so they
 * wait in a file that has no name, which the system frees however the process ends.
 */
export class IndexShelf {
  readonly #path: string;
  #descriptor: number | undefined;
  #sizeBytes = 0;

  constructor(recordPath: string) {
    this.#path = `${recordPath}.index`;
  }

  /** Returns whether it took them. */
  put(bytes: Uint8Array): boolean {
    try {
      if (this.#descriptor === undefined) {
        this.#descriptor = fs.openSync(this.#path, 'wx+', 0o600);
        fs.unlinkSync(this.#path);
      }
      if (fs.writeSync(this.#descriptor, bytes, 0, bytes.length, this.#sizeBytes) < bytes.length)
        return false;
    } catch {
      return false;
    }
    this.#sizeBytes += bytes.length;
    return true;
  }

  takeAll(): Uint8Array {
    const bytes = Buffer.alloc(this.#sizeBytes);
    const read =
      this.#descriptor === undefined ? 0 : fs.readSync(this.#descriptor, bytes, 0, bytes.length, 0);
    if (read < bytes.length) throw new Error('its index cannot be read back');
    return bytes;
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.close(this.#descriptor, () => undefined);
    this.#descriptor = undefined;
  }
}
