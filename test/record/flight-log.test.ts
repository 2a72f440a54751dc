import fs from 'node:fs';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { McapStreamReader } from '@mcap/core';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { FlightLog } from '../../src/record/flight-log.js';
import { framesIn } from '../../src/record/frames.js';
import { IndexShelf } from '../../src/record/index-shelf.js';
import type { LogRecord } from '../../src/schema/records.js';
import { UsageError } from '../../src/schema/usage-error.js';
import {
  HEARTBEAT_HEX,
  cycle,
  cycles,
  frame,
  readBack,
  recordOptions,
  scanBack,
  writeLog,
} from './flight.js';
import { decompressHandlers, openIndexed } from './library-reader.js';

it('keeps the indexes of a long flight on the disk, and leaves a whole index and no other file', async () => {
  const puts = vi.spyOn(IndexShelf.prototype, 'put');
  const path = await writeLog(Array.from({ length: 800 }, (_, second) => frame(second * 1e9)));
  expect(puts).toHaveReturnedWith(true);
  const { chunks } = await readBack(path);
  expect((await openIndexed(fs.readFileSync(path))).chunkIndexes).toHaveLength(chunks.length);
  expect(fs.readdirSync(join(path, '..'))).toEqual([basename(path)]);
});

const realWrite = fs.writeSync;
const diskFull = () => {
  throw new Error('disk full');
};

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

describe('files', () => {
  it('makes a missing directory and starts at flight-000001.mcap', async () => {
    const options = recordOptions();
    const directory = join(options.directory, 'a', 'b');
    const log = await FlightLog.open({ ...options, directory });
    await log.close();
    expect(log.path).toBe(join(directory, 'flight-000001.mcap'));
  });

  it('takes the number after the highest, and leaves older files alone', async () => {
    const options = recordOptions();
    const names = ['flight-000002.mcap', 'flight-000041.mcap', 'flight-000099.mcap.bak'];
    for (const name of names) fs.writeFileSync(join(options.directory, name), 'old');
    const log = await FlightLog.open(options);
    await log.close();
    expect(basename(log.path)).toBe('flight-000042.mcap');
    for (const name of names) expect(fs.readFileSync(join(options.directory, name), 'utf8')).toBe('old');
  });

  it('passes over a number that another guard takes first', async () => {
    const options = recordOptions();
    fs.writeFileSync(join(options.directory, 'flight-000001.mcap'), 'theirs');
    vi.spyOn(fs, 'readdirSync').mockReturnValueOnce([]);
    const log = await FlightLog.open(options);
    await log.close();
    expect(basename(log.path)).toBe('flight-000002.mcap');
  });

  it('refuses to start in a directory that it cannot write', async () => {
    const options = recordOptions();
    fs.writeFileSync(join(options.directory, 'file'), '');
    const directory = join(options.directory, 'file', 'logs');
    await expect(FlightLog.open({ ...options, directory })).rejects.toThrow(
      new UsageError(`cannot write the flight record in ${directory}: not a directory`),
    );
  });

  it('asks for a new file past the size limit, and opens it with the state and the last name', async () => {
    const options = recordOptions({ max_log_file_mb: 0.01, monitor: true });
    const log = await FlightLog.open(options);
    const firstPath = log.path;
    expect(log.wantsNewFile).toBeUndefined();
    for (const record of cycles(100)) log.write(record);
    expect(log.wantsNewFile).toBe('size');
    log.startFile('second state');
    expect(log.wantsNewFile).toBeUndefined();
    await log.close();

    const [first, second] = [await readBack(firstPath), await readBack(log.path)];
    expect(first.truncated).toBe(false);
    expect(first.on('/actuations')).toHaveLength(100);
    expect(first.messages[0]?.message).toMatchObject({ kernel_snapshot: 'first state', previous_file: null });
    expect(second.messages[0]?.message).toEqual({
      format_version: 3,
      parameter_frames: [],
      package_version: JSON.parse(fs.readFileSync('package.json', 'utf8')).version,
      kernel_version: expect.stringMatching(/^[\da-f]{16}$/),
      public_key: null,
      enforced: false,
      analysis: false,
      profile: null,
      config: options.config,
      links: options.links,
      governance: { contracts: [], open_flows: [], certain: true },
      kernel_snapshot: 'second state',
      previous_file: 'flight-000001.mcap',
      untrusted_wall_clock: expect.stringMatching(/^\d{4}-.*Z$/),
    });
  });
});

describe('format', () => {
  const flight: LogRecord[] = [
    ...cycles(30),
    frame(3e9),
    { topic: '/notices', timeNs: 3e9, message: { severity: 'info', code: 'ready', message: 'Ready' } },
    {
      topic: '/vehicle/location',
      timeNs: 3.5e9,
      message: { latitudeDeg: 47, longitudeDeg: 8, altitudeAmslM: 5 },
    },
  ];

  it("opens in the library's indexed reader, and each message fits its channel's JSON Schema", async () => {
    const reader = await openIndexed(fs.readFileSync(await writeLog(flight)));
    const topics = [];
    for await (const { channelId, data } of reader.readMessages({ validateCrcs: true })) {
      const channel = reader.channelsById.get(channelId)!;
      const jsonSchema = JSON.parse(Buffer.from(reader.schemasById.get(channel.schemaId)!.data).toString());
      const message = JSON.parse(Buffer.from(data).toString());
      expect(z.fromJSONSchema(jsonSchema).safeParse(message).error).toBeUndefined();
      expect(jsonSchema.required.length).toBeGreaterThan(0);
      topics.push(channel.topic);
    }
    expect(topics).toEqual(['/log/opening', ...flight.map(({ topic }) => topic)]);
    expect(reader.statistics).toMatchObject({
      messageCount: BigInt(topics.length),
      messageEndTime: 3_500_000_000n,
    });
  });

  it("has a CRC on each chunk, on the data and on the summary, and streams in the library's reader", async () => {
    const bytes = fs.readFileSync(await writeLog(flight));
    const { dataSectionCrc, dataEndOffset, footer } = await openIndexed(bytes);
    expect(dataSectionCrc).toBe(crc32(bytes.subarray(0, Number(dataEndOffset))));
    expect(footer.summaryCrc).not.toBe(0);
    const stream = new McapStreamReader({ decompressHandlers, includeChunks: true });
    stream.append(bytes);
    for (let record; (record = stream.nextRecord());) {
      if (record.type === 'Chunk') expect(record.uncompressedCrc).not.toBe(0);
    }
    expect(stream.done()).toBe(true);
  });

  it('spells a frame in hex, and zeroes its signature', async () => {
    const signed = `fd0901${HEARTBEAT_HEX.slice(6)}07010203040506`;
    const path = await writeLog([frame(0), frame(1, Buffer.from(`${signed}aabbccddeeff`, 'hex'))]);
    const frames = (await readBack(path)).on('/mavlink/frames');
    expect(frames.map(({ hex }) => hex)).toEqual([HEARTBEAT_HEX, `${signed}000000000000`]);
  });

  it('groups neighbouring frames, and keeps their stamps and their place among the records', async () => {
    const frames = (...stamps: number[]) => stamps.map((stamp) => frame(stamp));
    const records = [...frames(5, 9, 9), ...cycle(1), ...frames(1e8 + 7, 1e8 + 2, 1e8 + 3)];
    const path = await writeLog(records);
    const read = (await readBack(path)).messages.slice(1);
    expect(read.map(({ topic, timeNs }) => [topic, timeNs])).toEqual(
      records.map(({ topic, timeNs }) => [topic, timeNs]),
    );
    expect((await scanBack(path)).chunks[1]).toHaveLength(1 + 4 + 2);
  });

  it.each(['{', '{"frames":[{}]}', 'fd0', 'fdzz', '', 'fd'.repeat(281)])(
    'reads no frames from a malformed group (%#)',
    (text) => {
      const group = { frames: [{ after_ns: 0, link: 'a', to: [], verdict: 'passed', hex: text }] };
      const data = Buffer.from(text.startsWith('{') ? text : JSON.stringify(group));
      expect(framesIn({ timeNs: 0n, data })).toBeUndefined();
    },
  );

  it('gives the same bytes for the same input and date', async () => {
    vi.useFakeTimers({ toFake: ['Date'], now: 0 });
    expect(fs.readFileSync(await writeLog(flight))).toEqual(fs.readFileSync(await writeLog(flight)));
  });
});

describe('durability', () => {
  it('syncs each record within a second, even at the slowest cycle rate', async () => {
    const log = await FlightLog.open(recordOptions());
    const sync = vi.spyOn(fs, 'fdatasyncSync');
    for (let index = 0; index < 60; index += 2) {
      for (const record of cycle(index)) log.write(record);
      const { on, chunks } = await readBack(log.path);
      const oldestUnsynced = 2 * on('/actuations').length;
      expect(index + 2 - oldestUnsynced).toBeLessThanOrEqual(10);
      expect(sync).toHaveBeenCalledTimes(chunks.length - 1);
    }
    await log.close();
  });

  it('never parts a cycle, even when the chunk fills up inside it', async () => {
    const [outcome, ...rest] = cycle(0);
    const flood = Array.from({ length: 15_000 }, () => frame(0));
    const { chunks } = await readBack(await writeLog([outcome!, ...flood, ...rest, frame(0)]));
    expect(chunks.map((chunk) => chunk.length)).toEqual([1, 15_004, 1]);
  });

  it('finishes a short write', async () => {
    vi.spyOn(fs, 'writeSync').mockImplementation(((fd: number, bytes: Uint8Array, offset: number) =>
      realWrite(fd, bytes, offset, Math.min(100, bytes.length - offset))) as typeof fs.writeSync);
    const { on, damage, truncated } = await readBack(await writeLog(cycles(30)));
    expect([on('/actuations').length, damage, truncated]).toEqual([30, [], false]);
  });

  it('gives a file up after a failed write, and counts the loss in the next', async () => {
    const options = recordOptions();
    const log = await FlightLog.open(options);
    const firstPath = log.path;
    const records = cycles(40);
    for (const record of records.slice(0, 40)) log.write(record);
    vi.spyOn(fs, 'writeSync')
      .mockImplementationOnce(((fd: number, bytes: Uint8Array) => realWrite(fd, bytes, 0, 99)) as never)
      .mockImplementationOnce(diskFull);
    for (const record of records.slice(40, 120)) log.write(record);
    expect(log.wantsNewFile).toBe('error');
    expect(options.problems).toEqual([`cannot write ${firstPath}: disk full; the file ends here`]);
    log.startFile('second state');
    for (const record of records.slice(120)) log.write(record);
    await log.close();

    const [first, second] = [await readBack(firstPath), await readBack(log.path)];
    expect([first.on('/actuations').length, first.damage, first.truncated]).toEqual([8, [], true]);
    expect(second.on('/log/gaps')).toEqual([
      { cause: 'write_failed', records_lost: 88, first_stamp_ns: 0.8e9, last_stamp_ns: 2.9e9 },
    ]);
    expect(second.on('/actuations')).toHaveLength(10);
  });

  it('treats a failed sync as a failed write', async () => {
    const log = await FlightLog.open(recordOptions());
    vi.spyOn(fs, 'fdatasyncSync').mockImplementationOnce(diskFull);
    for (const record of cycles(10)) log.write(record);
    expect(log.wantsNewFile).toBe('error');
  });

  it('tries a full disk again every five seconds, and leaves no empty files on it', async () => {
    const options = recordOptions();
    const log = await FlightLog.open(options);
    const write = vi.spyOn(fs, 'writeSync').mockImplementation(diskFull);
    for (let index = 0; index < 200; index++) {
      if (index === 120) write.mockRestore();
      for (const record of cycle(index)) log.write(record);
      if (log.wantsNewFile) log.startFile('state');
    }
    await log.close();
    expect(options.problems.filter((problem) => problem.startsWith('cannot start'))).toHaveLength(3);
    expect(fs.readdirSync(options.directory)).toEqual(['flight-000001.mcap', 'flight-000002.mcap']);
    const { on } = await readBack(log.path);
    expect(on('/log/gaps')[0].records_lost + 4 * on('/actuations').length).toBe(800);
  });

  it('marks a record that it cannot write as a gap, and goes on', async () => {
    const options = recordOptions();
    const log = await FlightLog.open(options);
    for (const record of [frame(1), frame(NaN), frame(-1), frame(2)]) log.write(record);
    await log.close();
    const { on } = await readBack(log.path);
    expect(on('/mavlink/frames')).toHaveLength(2);
    expect(on('/log/gaps').map(({ cause }) => cause)).toEqual(['bad_record', 'bad_record']);
    expect(options.problems).toHaveLength(2);
  });
});
