import { McapWriter } from '@mcap/core';
import type { Zstd } from '../../record/zstd.js';

/** Neither our recorder nor another program wrote an export, so it bears the name of neither. */
export const EXPORT_LIBRARY = 'baudguard-export';

/** An indexed MCAP file, whose bytes gather in `written` until the caller takes them. */
export function writerInto(written: Uint8Array[], zstd: Zstd): McapWriter {
  let position = 0n;
  const write = (bytes: Uint8Array) => {
    // The writer uses its buffer again.
    written.push(Buffer.from(bytes));
    position += BigInt(bytes.length);
    return Promise.resolve();
  };
  return new McapWriter({
    writable: { write, position: () => position },
    compressChunk: (chunk) => ({ compression: 'zstd', compressedData: zstd.compress(chunk) }),
  });
}
