import zstd from '@foxglove/wasm-zstd';

/** On frames spelt in hex, level 1 is both quicker and smaller than levels 2 to 9. */
const LEVEL = 1;

export interface Zstd {
  compress(bytes: Uint8Array): Uint8Array;
  /** Throws if `bytes` is damaged or holds more than `sizeBytes`. */
  decompress(bytes: Uint8Array, sizeBytes: number): Uint8Array;
}

export async function loadZstd(): Promise<Zstd> {
  await zstd.isLoaded;
  // WebAssembly is compiled on its first call, which takes about ten times as long as a later one.
  zstd.compress(new Uint8Array(4096), LEVEL);
  return { compress: (bytes) => zstd.compress(bytes, LEVEL), decompress: zstd.decompress };
}
