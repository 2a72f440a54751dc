import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { McapRecordBuilder, McapWriter, TempBuffer } from '@mcap/core';
import type { McapWriterOptions } from '@mcap/core';
import { expect, it } from 'vitest';
import { readMcap } from '../../src/record/mcap-reader.js';
import { loadZstd } from '../../src/record/zstd.js';
import { cycles, readBack, scanBack, scratchDirectory, writeLog } from './flight.js';
import { chunkSpans } from './library-reader.js';

/** A closed log of an opening and three chunks, and a way to read altered copies of it. */
async function sample() {
  const path = await writeLog(cycles(24));
  const bytes = readFileSync(path);
  const { chunks } = await scanBack(path);
  const spans = await chunkSpans(bytes);
  const read = (altered: Uint8Array) => {
    writeFileSync(path, altered);
    return scanBack(path);
  };
  return { path, bytes, chunks, spans, read };
}

/** Every byte of the header, of the footer and around the last chunk's edges, and a sample of the rest. */
function offsetsToTry(bytes: Buffer, spans: { start: number; end: number }[]): number[] {
  const isDense = (offset: number) =>
    offset < 40 ||
    (offset >= spans[3]!.start - 20 && offset < spans[3]!.start + 60) ||
    Math.abs(offset - spans[3]!.end) < 30 ||
    offset > bytes.length - 50;
  return [...bytes.keys()].filter((offset) => offset >= 8 && (isDense(offset) || offset % 101 === 0));
}

it('yields every whole chunk of a cut file, and calls no cut damage', async () => {
  const { bytes, chunks, spans, read } = await sample();
  for (const size of offsetsToTry(bytes, spans)) {
    const result = await read(bytes.subarray(0, size));
    const whole = spans.filter(({ end }) => end <= size).length;
    expect([size, result.chunks.length, result.damage, result.truncated]).toEqual([size, whole, [], true]);
    expect(result.chunks.at(-1)?.at(-1)).toEqual(chunks[whole - 1]?.at(-1));
  }
});

it('takes a tail of zeros for a cut', async () => {
  const { bytes, spans, read } = await sample();
  for (const size of offsetsToTry(bytes, spans).filter((offset) => offset % 3 === 0)) {
    const result = await read(Buffer.concat([bytes.subarray(0, size), Buffer.alloc(4096)]));
    expect([size, result.damage, result.truncated]).toEqual([size, [], true]);
    expect(result.chunks.length).toBeGreaterThanOrEqual(spans.filter(({ end }) => end <= size).length);
  }
});

it('notices a changed byte anywhere in a closed file', async () => {
  const { bytes, spans, read } = await sample();
  for (const offset of offsetsToTry(bytes, spans)) {
    const altered = Buffer.from(bytes);
    altered[offset]! ^= 1 << (offset % 8);
    expect((await read(altered)).damage.length, `byte ${offset}`).toBeGreaterThan(0);
  }
});

it('locates a damaged chunk, and reads the chunks after it', async () => {
  const { bytes, chunks, spans, read } = await sample();
  const result = await read(bytes.fill(0, spans[1]!.start + 100, spans[1]!.end + 50));
  expect(result.damage).toMatchObject([{ offset: spans[1]!.start }]);
  expect(result.chunks).toEqual(chunks.toSpliced(1, 1));
  expect(result.truncated).toBe(false);
});

it('tells damage in a file that is also cut', async () => {
  const { bytes, spans, read } = await sample();
  bytes[spans[1]!.end - 20]! ^= 0xff;
  const result = await read(bytes.subarray(0, spans[3]!.end - 1));
  expect([result.chunks.length, result.damage.length, result.truncated]).toEqual([2, 1, true]);
});

it("never lets a changed type or length hide an unclosed file's last chunk", async () => {
  const { bytes, spans, read } = await sample();
  const { start, end } = spans[3]!;
  const changes = [
    ...Array.from({ length: 256 }, (_, opcode) => [start, opcode] as const),
    ...Array.from({ length: 8 }, (_, byte) => [start + 1 + byte, 0xff] as const),
  ];
  for (const [offset, value] of changes.filter(([offset, value]) => bytes[offset] !== value)) {
    const altered = Buffer.from(bytes.subarray(0, end + 100));
    altered[offset] = value;
    expect((await read(altered)).damage, `${value} at ${offset}`).toMatchObject([{ offset: start }]);
  }
});

it.each([
  ['record', 1, 2n ** 63n, /absurd size/],
  ['decompressed', 25, 2n ** 40n, /absurd size/],
  ['decompressed', 25, 2n ** 23n, /absurd size/],
  ['decompressed', 25, 2n ** 20n, /not the size/],
])('refuses a false %s size', async (_, field, size, reason) => {
  const { bytes, spans, read } = await sample();
  bytes.writeBigUInt64LE(size, spans[1]!.start + field);
  const { damage, chunks } = await read(bytes);
  expect(damage).toMatchObject([{ reason: expect.stringMatching(reason) }]);
  expect(chunks).toHaveLength(3);
});

it('finds the next chunk beyond a long stretch of rubbish, and hashes all of the file', async () => {
  const { path, bytes, chunks, spans, read } = await sample();
  const { start } = spans[2]!;
  for (const rubbishBytes of [2 ** 18 - 50, 2 ** 18 - 40, 2 ** 18 - 30, 2 ** 20]) {
    const altered = Buffer.concat([
      bytes.subarray(0, start),
      Buffer.alloc(rubbishBytes, 0xee),
      bytes.subarray(start),
    ]);
    expect((await read(altered)).chunks).toEqual(chunks);
    let last;
    for await (const event of readMcap(path)) last = event;
    expect(last).toMatchObject({ sha256: createHash('sha256').update(altered).digest('hex') });
  }
});

it('calls a second file joined to the first damage', async () => {
  const { bytes, read } = await sample();
  expect((await read(Buffer.concat([bytes, bytes]))).damage[0]?.reason).toBe('bytes follow the footer');
});

it('gives up on a file of compression bombs, and takes a huge chunk of tiny messages in parts', async () => {
  const { read } = await sample();
  const zstd = await loadZstd();
  const fileOf = (plain: Uint8Array, copies: number) => {
    const builder = new McapRecordBuilder();
    builder.writeMagic();
    const sizes = { uncompressedSize: BigInt(plain.length), uncompressedCrc: 0 };
    const chunk = { messageStartTime: 0n, messageEndTime: 0n, compression: 'zstd', ...sizes };
    const records = zstd.compress(plain);
    for (let copy = 0; copy < copies; copy++) builder.writeChunk({ ...chunk, records });
    return builder.buffer;
  };
  const { damage } = await read(fileOf(new Uint8Array(8 << 20), 1000));
  expect(damage.map(({ reason }) => reason)).toEqual(new Array(100).fill('a chunk claims an absurd size'));

  const tiny = new McapRecordBuilder();
  tiny.writeChannel({ id: 1, schemaId: 0, topic: '/a', messageEncoding: 'json', metadata: new Map() });
  const message = { channelId: 1, sequence: 0, logTime: 0n, publishTime: 0n, data: new Uint8Array() };
  for (let count = 0; count < 25_000; count++) tiny.writeMessage(message);
  expect((await read(fileOf(tiny.buffer, 1))).chunks.map(({ length }) => length)).toEqual([20_000, 5000]);
});

async function writeWithLibrary(options: Partial<McapWriterOptions>): Promise<string> {
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable, ...options });
  await writer.start({ profile: '', library: 'other' });
  const channel = { topic: '/a', schemaId: 0, messageEncoding: 'json', metadata: new Map() };
  const channelId = await writer.registerChannel(channel);
  await writer.addMessage({ channelId, sequence: 0, logTime: 5n, publishTime: 5n, data: Buffer.from('[1]') });
  await writer.addMetadata({ name: 'note', metadata: new Map([['key', 'value']]) });
  await writer.end();
  const path = join(scratchDirectory(), 'other.mcap');
  writeFileSync(path, writable.get());
  return path;
}

it.each([true, false])("reads another writer's uncompressed file (chunks: %s)", async (useChunks) => {
  const { messages, damage, truncated } = await readBack(await writeWithLibrary({ useChunks }));
  expect([messages, damage, truncated]).toEqual([[{ topic: '/a', timeNs: 5, message: [1] }], [], false]);
});

it('says that it cannot read lz4, and does not call it damage', async () => {
  const path = await writeWithLibrary({
    compressChunk: (data) => ({ compression: 'lz4', compressedData: data }),
  });
  await expect(readBack(path)).rejects.toThrow(/its chunks are lz4/);
});
