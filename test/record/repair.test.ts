import { readFileSync, writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { McapWriter, TempBuffer } from '@mcap/core';
import { expect, it } from 'vitest';
import { repairedMcap } from '../../src/record/repair.js';
import { cycles, scanBack, writeLog } from './flight.js';
import { chunkSpans, openIndexed } from './library-reader.js';
import { edited, fileOf, sealedSample } from './tampering.js';

/** Repairs `bytes`, and checks that the library's indexed reader then finds the messages that ours does. */
async function repair(path: string, bytes: Uint8Array) {
  writeFileSync(path, bytes);
  const before = await scanBack(path);
  const repaired = await buffer(repairedMcap(path));
  writeFileSync(path, repaired);
  const after = await scanBack(path);
  const indexed = [];
  for await (const message of (await openIndexed(repaired)).readMessages({ validateCrcs: true }))
    indexed.push(message);
  expect(after.chunks.flat()).toEqual(before.chunks.flat());
  expect(indexed).toHaveLength(before.chunks.flat().length);
  return { ...after, repaired };
}

it('changes no byte of a whole record', async () => {
  const { path, bytes } = await sealedSample();
  expect((await repair(path, bytes)).repaired.equals(bytes)).toBe(true);
});

it('indexes a cut record, which stays sealed and cut, also after a second repair', async () => {
  const { path, bytes, spans } = await sealedSample();
  const once = await repair(path, bytes.subarray(0, spans[3]!.end + 5));
  expect(once).toMatchObject({ truncated: true, damage: [], seal: { status: 'valid', chunks_intact: 4 } });
  expect((await repair(path, once.repaired)).repaired.equals(once.repaired)).toBe(true);
});

it('does not turn a torn last write into a broken seal', async () => {
  const { path, bytes, spans } = await sealedSample();
  const torn = bytes.fill(0, spans[3]!.start + 100, spans[3]!.start + 200).subarray(0, spans[4]!.start);
  expect(await repair(path, torn)).toMatchObject({
    truncated: true,
    damage: [{}],
    seal: { status: 'valid' },
  });
});

it('mends no broken seal', async () => {
  const { path, bytes, plains, spans } = await sealedSample();
  const changed = fileOf(plains.with(2, edited(plains[2]!, 'proceed', 'procede')));
  expect((await repair(path, changed)).seal.first_break).toMatchObject({ cause: 'changed', chunk: 2 });
  bytes[spans[2]!.end - 20]! ^= 0xff;
  expect((await repair(path, bytes)).seal.first_break).toMatchObject({ cause: 'damage', chunk: 2 });
});

it('restores the channels that a damaged first chunk declared, and leaves the seal broken', async () => {
  const { path, bytes, spans, read } = await sealedSample();
  const later = (await scanBack(path)).chunks.slice(1).flat();
  bytes[spans[0]!.end - 20]! ^= 0xff;
  writeFileSync(path, bytes);
  const repaired = await buffer(repairedMcap(path));
  const indexed = await openIndexed(repaired);
  const topics = [];
  for await (const { channelId } of indexed.readMessages())
    topics.push(indexed.channelsById.get(channelId)?.topic);
  expect(topics).toHaveLength(later.length);
  expect(topics).not.toContain(undefined);
  const after = await read(repaired);
  expect(after.chunks.flat()).toEqual(later);
  expect(after.seal.first_break).toMatchObject({ cause: 'damage', chunk: 0 });
});

it('lets no cut or damaged record pass for whole, even without seals', async () => {
  const path = await writeLog(cycles(24));
  const bytes = readFileSync(path);
  const spans = await chunkSpans(bytes);
  expect(await repair(path, bytes.subarray(0, spans[2]!.end))).toMatchObject({ truncated: true, damage: [] });
  bytes[spans[2]!.end - 20]! ^= 0xff;
  expect(await repair(path, bytes)).toMatchObject({ truncated: false, damage: [{}] });
});

it('leaves out a loose message that a cut left half zeros', async () => {
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable, useChunks: false });
  await writer.start({ profile: '', library: 'other' });
  const channel = { topic: '/a', schemaId: 0, messageEncoding: 'json', metadata: new Map() };
  const message = { channelId: await writer.registerChannel(channel), sequence: 0, publishTime: 5n };
  for (const text of ['"whole"', '"torn"'])
    await writer.addMessage({ ...message, logTime: 5n, data: Buffer.from(text) });
  await writer.end();
  const bytes = Buffer.from(writable.get());
  bytes.fill(0, bytes.indexOf('torn') + 2);
  const { chunks, truncated, damage } = await repair(await writeLog([]), bytes);
  expect([chunks.flat().map(({ data }) => String(data)), truncated, damage]).toEqual([['"whole"'], true, []]);
});

it("indexes another writer's loose messages, and keeps its metadata", async () => {
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable, useChunks: false });
  await writer.start({ profile: 'p', library: 'other' });
  const channelId = await writer.registerChannel({
    topic: '/a',
    schemaId: 0,
    messageEncoding: 'json',
    metadata: new Map(),
  });
  await writer.addMessage({ channelId, sequence: 0, logTime: 5n, publishTime: 5n, data: Buffer.from('[1]') });
  await writer.addMetadata({ name: 'note', metadata: new Map([['key', 'value']]) });
  await writer.end();
  const { repaired, chunks } = await repair(await writeLog([]), writable.get());
  expect(chunks.flat()).toHaveLength(1);
  expect(await openIndexed(repaired)).toMatchObject({
    header: { profile: 'p' },
    metadataIndexes: [{ name: 'note' }],
  });
});
