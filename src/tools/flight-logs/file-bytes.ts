import { constants, open, type FileHandle } from 'node:fs/promises';
import { createGunzip } from 'node:zlib';
import { UsageError } from '../../schema/usage-error.js';

const BLOCK_BYTES = 1 << 16;
/** Deflate expands by at most about a thousand times, so this bounds what one block can become. */
const GZIP_BLOCK_BYTES = 1 << 13;
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 0x08]);

export interface FileOptions {
  /** A file that is still being written is read only this far. */
  sizeBytes: number;
  onGzip?: () => void;
  onWarning?: (message: string) => void;
  /** From 0 to 1. */
  onProgress?: (fraction: number) => void;
}

/** A file's content in blocks, unpacked if it is gzipped. */
export async function* fileBytes(path: string, options: FileOptions): AsyncGenerator<Buffer, void> {
  // Without O_NONBLOCK, opening a named pipe waits for a writer.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { buffer } = await file.read(Buffer.alloc(GZIP_MAGIC.length), 0, GZIP_MAGIC.length, 0);
    const isGzipped = buffer.equals(GZIP_MAGIC);
    if (isGzipped) options.onGzip?.();
    if (isGzipped) yield* unpack(blocks(file, GZIP_BLOCK_BYTES, options), options);
    else yield* blocks(file, BLOCK_BYTES, options);
  } finally {
    await file.close();
  }
}

async function* blocks(file: FileHandle, blockBytes: number, { sizeBytes, onProgress }: FileOptions) {
  for (let offset = 0; offset < sizeBytes;) {
    const wanted = Math.min(blockBytes, sizeBytes - offset);
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(wanted), 0, wanted, offset);
    if (bytesRead === 0) throw new UsageError('it shrank while it was being read');
    offset += bytesRead;
    onProgress?.(offset / sizeBytes);
    yield buffer.subarray(0, bytesRead);
  }
}

/** Driven by hand, because a piped stream discards the output that it holds when it meets a cut. */
async function* unpack(packed: AsyncIterable<Buffer>, { onWarning }: FileOptions) {
  const output: Buffer[] = [];
  const gunzip = createGunzip({ chunkSize: BLOCK_BYTES }).on('data', (bytes: Buffer) => output.push(bytes));
  let wake: (value?: unknown) => void = () => undefined;
  gunzip.on('error', () => undefined).on('close', () => wake());
  const until = (start: () => void) =>
    new Promise((resolve) => {
      wake = resolve;
      if (gunzip.destroyed) resolve(undefined);
      else start();
    });

  try {
    for await (const block of packed) {
      await until(() => gunzip.write(block, () => wake()));
      yield* output.splice(0);
      if (gunzip.destroyed) break;
    }
    await until(() => gunzip.end());
    yield* output;
    if (gunzip.errored) onWarning?.('the gzip data is cut short or damaged; what could be unpacked was read');
  } finally {
    gunzip.destroy();
  }
}
