import { createHash } from 'node:crypto';
import { constants, open } from 'node:fs/promises';
import type { FileHandle } from 'node:fs/promises';

const BLOCK_BYTES = 1 << 18;

/**
 * Reads a file forward, holding only the bytes being looked at, and hashes exactly the bytes that it read.
 * A file that is still being written is taken as it was when it was opened.
 */
export class FileWindow {
  readonly sizeBytes: number;
  readonly #handle: FileHandle;
  readonly #hash = createHash('sha256');
  /** The bytes from `#offset` on that have been read. */
  #held: Buffer = Buffer.alloc(0);
  #offset = 0;

  private constructor(handle: FileHandle, sizeBytes: number) {
    this.#handle = handle;
    this.sizeBytes = sizeBytes;
  }

  static async open(path: string): Promise<FileWindow> {
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    const handle = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = await handle.stat();
    if (stats.isFile()) return new FileWindow(handle, stats.size);
    await handle.close();
    throw new Error(stats.isDirectory() ? 'it is a directory' : 'it is not a regular file');
  }

  get offset(): number {
    return this.#offset;
  }

  /** The next `count` bytes, or fewer at the end of the file. They stay valid after later calls. */
  async peek(count: number): Promise<Buffer> {
    const leftBytes = this.sizeBytes - this.#offset;
    if (this.#held.length < Math.min(count, leftBytes)) {
      const wanted = Math.min(count + BLOCK_BYTES, leftBytes) - this.#held.length;
      const fresh = await this.readAt(this.#offset + this.#held.length, wanted);
      this.#hash.update(fresh);
      this.#held = Buffer.concat([this.#held, fresh]);
    }
    return this.#held.subarray(0, count);
  }

  /** Moves past bytes that `peek` has returned. */
  skip(count: number): void {
    this.#held = this.#held.subarray(count);
    this.#offset += count;
  }

  /**
   * Moves to the first place that `find` sees in a block, which it must see in `spanBytes` from there.
   * Returns false, at the end of the file, if there is none.
   */
  async seek(find: (block: Buffer) => number | undefined, spanBytes: number): Promise<boolean> {
    for (;;) {
      const block = await this.peek(BLOCK_BYTES);
      const found = find(block);
      const isLast = block.length < BLOCK_BYTES;
      this.skip(found ?? (isLast ? block.length : block.length - spanBytes));
      if (found !== undefined || isLast) return found !== undefined;
    }
  }

  /** The size without trailing zeros, which a power cut leaves where a write never arrived. */
  async contentBytes(): Promise<number> {
    const zeros = Buffer.alloc(BLOCK_BYTES);
    for (let end = this.sizeBytes; end > 0; end -= BLOCK_BYTES) {
      const start = Math.max(0, end - BLOCK_BYTES);
      const block = await this.readAt(start, end - start);
      if (block.equals(zeros.subarray(0, block.length))) continue;
      return start + block.findLastIndex((byte) => byte !== 0) + 1;
    }
    return 0;
  }

  /** Reads aside, without moving the window. */
  async readAt(position: number, count: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(count);
    for (let filled = 0; filled < count;) {
      const { bytesRead } = await this.#handle.read(bytes, filled, count - filled, position + filled);
      if (bytesRead === 0) throw new Error('it shrank while it was being read');
      filled += bytesRead;
    }
    return bytes;
  }

  /** Reads to the end, and gives the SHA-256 of the whole file in hex. */
  async sha256(): Promise<string> {
    while (this.#offset < this.sizeBytes) this.skip((await this.peek(BLOCK_BYTES)).length);
    return this.#hash.digest('hex');
  }

  close(): Promise<void> {
    return this.#handle.close();
  }
}
