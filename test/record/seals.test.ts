import { createHash, verify } from 'node:crypto';
import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { McapRecordBuilder, McapStreamReader, McapWriter, TempBuffer } from '@mcap/core';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { FlightLog } from '../../src/record/flight-log.js';
import { describeSeal } from '../../src/record/seal-report.js';
import { cycles, recordOptions, scanBack, writeLog } from './flight.js';
import { decompressHandlers, openIndexed } from './library-reader.js';
import { edited, fileOf, newKey, sealedSample } from './tampering.js';

afterEach(() => void vi.restoreAllMocks());

const withoutSeal = (plain: Buffer) => plain.subarray(0, plain.lastIndexOf('{"chunk":') - 31);

describe('an untouched record', () => {
  it('is valid and closed, and confirmed only by its own key', async () => {
    const { bytes, read, publicKey } = await sealedSample();
    const der = publicKey.export({ type: 'spki', format: 'der' });
    const fingerprint = createHash('sha256').update(der).digest('hex');
    const { seal, truncated } = await read(bytes);
    expect(truncated).toBe(false);
    expect(seal).toMatchObject({
      status: 'valid',
      closed: true,
      chunks_intact: 6,
      fingerprint,
      confirmed: false,
    });
    expect(describeSeal(seal)).toMatch(new RegExp(`unconfirmed.*${fingerprint}`));
    expect((await read(bytes, { publicKey })).seal).toMatchObject({ status: 'valid', confirmed: true });
  });

  it("is broken if it was sealed anew with a key that is not the vehicle's", async () => {
    const [vehicle, forgery] = [await sealedSample(), await sealedSample()];
    const { seal } = await scanBack(forgery.path, { publicKey: vehicle.publicKey });
    expect(seal).toMatchObject({ status: 'broken', confirmed: false, first_break: { cause: 'wrong_key' } });
  });

  it('has no seal if it was written without a key, and no key confirms it', async () => {
    const { publicKey } = await sealedSample();
    const { seal, truncated } = await scanBack(await writeLog(cycles(20)), { publicKey });
    expect(seal).toMatchObject({ status: 'absent', confirmed: false, fingerprint: null, first_break: null });
    expect(truncated).toBe(false);
  });

  it("can be checked by the documented recipe, with the library's reader and no code of ours", async () => {
    const { bytes, publicKey } = await sealedSample();
    const stream = new McapStreamReader({ decompressHandlers, includeChunks: true });
    stream.append(bytes);
    const digests: (string | null)[] = [null];
    for (let record; (record = stream.nextRecord());) {
      if (record.type !== 'Chunk') continue;
      const plain = Buffer.from(decompressHandlers.zstd(record.records, record.uncompressedSize));
      const seal = JSON.parse(plain.subarray(plain.lastIndexOf('{')).toString());
      const digest = createHash('sha256').update(plain.subarray(0, -130)).digest();
      const signed = Buffer.concat([Buffer.from('baudguard seal 1\n'), digest]);
      expect(verify(null, signed, publicKey, Buffer.from(seal.signature, 'hex'))).toBe(true);
      expect(seal).toMatchObject({ chunk: digests.length - 1, previous_sha256: digests.at(-1) });
      digests.push(digest.toString('hex'));
    }
    expect([stream.done(), digests.length]).toEqual([true, 7]);

    const indexed = await openIndexed(bytes);
    let count = 0;
    for await (const message of indexed.readMessages({ validateCrcs: true }))
      count += Math.sign(message.data.length);
    expect(count).toBe(1 + 4 * 32 + 6);
  });
});

describe('with every CRC and index made to fit', () => {
  type Edit = (plains: Buffer[], other: Buffer[]) => Buffer[];
  it.each<[string, Edit, string, number]>([
    ['a changed message', (p) => p.with(2, edited(p[2]!, 'proceed', 'procede')), 'changed', 2],
    [
      'a changed config',
      (p) => p.with(0, edited(p[0]!, '"min_outcomes":4', '"min_outcomes":9')),
      'changed',
      0,
    ],
    ['a renamed channel', (p) => p.with(0, edited(p[0]!, '/actuations', '/actuationz')), 'changed', 0],
    ['a changed schema', (p) => p.with(0, edited(p[0]!, 'Error over', 'Error upon')), 'changed', 0],
    [
      'a seal made to close',
      (p) => [...p.slice(0, 3), edited(p[3]!, 'false,"prev', 'true ,"prev')],
      'inserted',
      3,
    ],
    ['a dropped chunk', (p) => p.toSpliced(2, 1), 'dropped', 2],
    ['a dropped last chunk of data', (p) => p.toSpliced(4, 1), 'dropped', 4],
    ['a dropped opening', (p) => p.slice(1), 'no_key', 0],
    ['swapped chunks', (p) => p.with(2, p[3]!).with(3, p[2]!), 'reordered', 2],
    ['a repeated chunk', (p) => p.toSpliced(3, 0, p[2]!), 'reordered', 3],
    ['an inserted chunk', (p) => p.toSpliced(3, 0, withoutSeal(p[2]!)), 'inserted', 3],
    ['a chunk added after the close', (p) => [...p, withoutSeal(p[2]!)], 'inserted', 6],
    ["a chunk of the same vehicle's other flight", (p, other) => p.with(2, other[2]!), 'inserted', 2],
    ['stripped seals', (p) => p.slice(0, -1).map(withoutSeal), 'inserted', 0],
  ])('finds and locates %s', async (_, edit, cause, chunk) => {
    const key = newKey();
    const [{ plains, read }, other] = [await sealedSample(key), await sealedSample(key, { cycle_hz: 20 })];
    const bytes = fileOf(edit(plains, other.plains));
    const offset = Number((await openIndexed(bytes)).chunkIndexes[chunk]!.chunkStartOffset);
    const { seal } = await read(bytes);
    expect(seal).toMatchObject({ status: 'broken', first_break: { cause, chunk, offset } });
    expect(seal.first_break?.after_stamp_ns === null).toBe(chunk === 0);
  });

  it('finds a header that disowns the record', async () => {
    const { plains, read } = await sealedSample();
    const { seal } = await read(fileOf(plains, { profile: '', library: 'ghost' }));
    expect(seal).toMatchObject({ status: 'broken', first_break: { cause: 'outside_chunks', offset: 8 } });
  });

  it('finds a changed byte in the heading of a chunk, an index, the summary or the footer', async () => {
    const { bytes, spans, read } = await sealedSample();
    const { dataEndOffset, footer } = await openIndexed(bytes);
    const [dataEnd, summaryStart] = [Number(dataEndOffset), Number(footer.summaryStart)];
    const offsets = [spans[2]!.start + 9, spans[2]!.end + 20, spans[5]!.end + 20, bytes.length - 25];
    for (let offset = summaryStart + 40; offset < bytes.length - 40; offset += 211) offsets.push(offset);
    for (const offset of offsets) {
      const altered = Buffer.from(bytes);
      altered[offset]! ^= 1;
      altered.writeUInt32LE(crc32(altered.subarray(0, dataEnd)), dataEnd + 9);
      altered.writeUInt32LE(crc32(altered.subarray(summaryStart, -12)), bytes.length - 12);
      expect((await read(altered)).seal.status, `byte ${offset}`).toBe('broken');
    }
  });

  it.each([
    [
      'message',
      (b: McapRecordBuilder) =>
        b.writeMessage({ channelId: 4, sequence: 0, logTime: 0n, publishTime: 0n, data: Buffer.from('{}') }),
    ],
    [
      'channel',
      (b: McapRecordBuilder) =>
        b.writeChannel({ id: 4, schemaId: 4, topic: '/x', messageEncoding: 'json', metadata: new Map() }),
    ],
    [
      'note',
      (b: McapRecordBuilder) => b.writeMetadata({ name: 'pilot', metadata: new Map([['name', 'x']]) }),
    ],
  ])('finds a %s put after the last chunk of a cut file', async (_, write) => {
    const { bytes, spans, read } = await sealedSample();
    const builder = new McapRecordBuilder();
    write(builder);
    const offset = spans[3]!.start;
    const { seal } = await read(Buffer.concat([bytes.subarray(0, offset), builder.buffer]));
    expect(seal).toMatchObject({ status: 'broken', first_break: { cause: 'outside_chunks', offset } });
  });

  it.each([true, false])(
    'finds a rewrite without the seals by the library (chunks: %s)',
    async (useChunks) => {
      const { bytes, read } = await sealedSample();
      const writable = new TempBuffer();
      const writer = new McapWriter({ writable, useChunks });
      await writer.start({ profile: '', library: 'baudguard' });
      const ids = new Map<string, number>();
      for (const { topic, timeNs, data } of (await read(bytes)).chunks.flat()) {
        if (topic === '/log/seals') continue;
        const channel = { topic, schemaId: 0, messageEncoding: 'json', metadata: new Map() };
        if (!ids.has(topic)) ids.set(topic, await writer.registerChannel(channel));
        await writer.addMessage({
          channelId: ids.get(topic)!,
          sequence: 0,
          logTime: timeNs,
          publishTime: timeNs,
          data,
        });
      }
      await writer.end();
      expect((await read(writable.get())).seal.status).toBe('broken');
    },
  );
});

describe('a cut end', () => {
  it('is valid up to its last whole chunk, with or without zeros after it', async () => {
    const { bytes, spans, read } = await sealedSample();
    const edges = spans.flatMap(({ start, end }) => [start, start + 30, end - 1, end, end + 12, end + 20]);
    for (const size of [...edges, bytes.length - 3000, bytes.length - 10, bytes.length - 1]) {
      const whole = spans.filter(({ end }) => end <= size).length;
      const status = whole === 0 ? 'absent' : 'valid';
      const cut = await read(bytes.subarray(0, size));
      expect(cut, `cut at ${size}`).toMatchObject({
        truncated: true,
        damage: [],
        seal: { status, chunks_intact: whole },
      });
      const zeroed = await read(Buffer.concat([bytes.subarray(0, size), Buffer.alloc(5000)]));
      expect(zeroed, `zeros from ${size}`).toMatchObject({ truncated: true, damage: [], seal: { status } });
    }
  });

  it('still shows under a forged footer', async () => {
    const { plains, read } = await sealedSample();
    const { seal, truncated } = await read(fileOf(plains.slice(0, 3)));
    expect([truncated, seal.status, seal.closed]).toEqual([true, 'valid', false]);
    expect(describeSeal(seal)).toContain('did not close it');
  });

  it("is broken if it was given the whole file's summary", async () => {
    const { bytes, spans, read } = await sealedSample();
    const ending = bytes.subarray(Number((await openIndexed(bytes)).dataEndOffset));
    expect((await read(Buffer.concat([bytes.subarray(0, spans[3]!.start), ending]))).seal.status).toBe(
      'broken',
    );
  });

  it('may have a torn last write, but damage anywhere else breaks the seal', async () => {
    const { bytes, spans, read } = await sealedSample();
    bytes.fill(0, spans[3]!.start + 100, spans[3]!.start + 200);
    expect(await read(bytes.subarray(0, spans[4]!.start))).toMatchObject({
      damage: [{}],
      seal: { status: 'valid' },
    });
    for (const size of [spans[5]!.start, bytes.length]) {
      const { seal } = await read(bytes.subarray(0, size));
      expect(seal.first_break).toMatchObject({ cause: 'damage', chunk: 3, offset: spans[3]!.start });
    }
  });
});

it('carries the chain into the next file, after a rotation and after a failed write', async () => {
  const log = await FlightLog.open({ ...recordOptions(), key: newKey() });
  const paths = [log.path];
  const records = cycles(60);
  for (const record of records.slice(0, 80)) log.write(record);
  log.startFile('second state');
  paths.push(log.path);
  for (const record of records.slice(80, 160)) log.write(record);
  vi.spyOn(fs, 'writeSync').mockImplementationOnce(() => 0);
  for (const record of records.slice(160)) log.write(record);
  log.startFile('third state');
  await log.close();

  const [first, second, third] = await Promise.all(
    [...paths, log.path].map(async (path) => (await scanBack(path)).seal),
  );
  expect(first).toMatchObject({ status: 'valid', closed: true, previous_seal: null });
  expect(second).toMatchObject({ status: 'valid', closed: false, previous_seal: first!.last_seal });
  expect(third).toMatchObject({ status: 'valid', closed: true, previous_seal: second!.last_seal });
  expect(new Set([first, second, third].map((seal) => seal!.last_seal)).size).toBe(3);
});
