// Our files as @mcap/core's own readers see them.
import zstd from '@foxglove/wasm-zstd';
import { McapIndexedReader } from '@mcap/core';

await zstd.isLoaded;

export const decompressHandlers = {
  zstd: (bytes: Uint8Array, size: bigint) => zstd.decompress(bytes, Number(size)),
};

export function openIndexed(bytes: Uint8Array): Promise<McapIndexedReader> {
  const readable = {
    size: async () => BigInt(bytes.length),
    read: async (offset: bigint, size: bigint) => bytes.subarray(Number(offset), Number(offset + size)),
  };
  return McapIndexedReader.Initialize({ readable, decompressHandlers });
}

/** Where each chunk record starts and ends. The first holds the opening. */
export async function chunkSpans(bytes: Uint8Array): Promise<{ start: number; end: number }[]> {
  return (await openIndexed(bytes)).chunkIndexes.map(({ chunkStartOffset, chunkLength }) => ({
    start: Number(chunkStartOffset),
    end: Number(chunkStartOffset + chunkLength),
  }));
}
