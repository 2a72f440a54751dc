import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DataflashParser } from '../../../src/tools/flight-logs/dataflash/parser.js';
import type { Emit, LogEntry, RecordParser } from '../../../src/tools/flight-logs/entry.js';
import { RecordCutter } from '../../../src/tools/flight-logs/records.js';
import { tlogParser } from '../../../src/tools/flight-logs/tlog.js';
import { UlogParser } from '../../../src/tools/flight-logs/ulog/parser.js';
import { encode } from '../../../src/kernel/mavlink/codec.js';
import { common } from '../../../src/kernel/mavlink/dialect.js';
import { UsageError } from '../../../src/schema/usage-error.js';
import { Dataflash, read, sorted, tlogRecord, Ulog } from './builders.js';

const COUNT = 12;
const stampsS = Array.from({ length: COUNT }, (_, index) => 100 + index / 10);
const frame = (timeBootMs: number, version: 1 | 2 = 2) =>
  encode(common.Attitude, { timeBootMs, yaw: 1 }, { version, sequence: 0, systemId: 1, componentId: 1 });

const ulog = new Ulog(100);
const dataflash = new Dataflash();
for (const stampS of stampsS) {
  ulog.add('vehicle_air_data', stampS, { baro_pressure_pa: 1e5 });
  dataflash.add('BARO', 'Qf', { TimeUS: stampS * 1e6, Press: 1e5 });
}

/** The last COUNT parts of each are its readings. */
const LOGS: [string, Buffer[], (emit: Emit) => RecordParser][] = [
  ['tlog', stampsS.map((stampS, index) => tlogRecord(stampS, frame(index, index % 2 ? 1 : 2))), tlogParser],
  ['ulog', ulog.parts, (emit) => new UlogParser(emit)],
  ['dataflash', dataflash.parts, (emit) => new DataflashParser(emit)],
];

describe.each(LOGS)('a %s', (format, parts, newParser) => {
  const whole = Buffer.concat(parts);
  const ends = parts.map((_, index) => Buffer.concat(parts.slice(0, index + 1)).length);

  function parse(...blocks: Buffer[]) {
    const entries: LogEntry[] = [];
    const emit: Emit = (entry) => entries.push(entry);
    const cutter = new RecordCutter(newParser(emit), emit);
    for (const block of blocks) cutter.push(block);
    cutter.end();
    const found = sorted(entries);
    return { ...found, count: found.frames.length + found.samples.length };
  }

  test('is known by its content, gzipped or not', async () => {
    const [plain, packed] = [await read(whole), await read(gzipSync(whole))];
    expect(plain).toMatchObject({ format, warnings: [] });
    expect(packed.entries).toEqual(plain.entries);
  });

  test('cut at any byte gives everything before the cut, and a warning', () => {
    for (let cut = 1; cut < whole.length; cut++) {
      const { count, warnings } = parse(whole.subarray(0, cut));
      expect(count).toBe(ends.slice(-COUNT).filter((end) => end <= cut).length);
      expect(warnings).toEqual(ends.includes(cut) ? [] : [expect.stringContaining('cut short')]);
    }
  });

  test('reads the same however its bytes arrive', () => {
    expect(parse(...[...whole].map((byte) => Buffer.of(byte))).entries).toEqual(parse(whole).entries);
  });

  test('loses at most the records beside a damaged stretch, and says where it is', () => {
    const at = ends.at(-6)! + 5;
    for (const damage of [
      Buffer.alloc(300),
      Buffer.alloc(300, 0xff),
      Buffer.from('A line of text. '.repeat(9)),
    ]) {
      const { count, warnings } = parse(Buffer.concat([whole.subarray(0, at), damage, whole.subarray(at)]));
      expect(count).toBeGreaterThanOrEqual(COUNT - 2);
      expect(count).toBeLessThan(COUNT);
      expect(warnings).toEqual([expect.stringMatching(/damaged bytes were skipped at byte \d+/)]);
    }
  });

  test('with any bytes changed is read or refused, and never crashes the reader', () => {
    const changes = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 8 });
    const property = fc.property(changes, (pairs) => {
      const bytes = Buffer.from(whole);
      for (const [at, value] of pairs) bytes[at] = value;
      try {
        return parse(bytes).count <= COUNT;
      } catch (error) {
        return error instanceof UsageError;
      }
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

test('a cut gzip gives what it holds, and a warning', async () => {
  const records = Array.from({ length: 4000 }, (_, index) => tlogRecord(index / 50, frame(index)));
  const packed = gzipSync(Buffer.concat(records));
  const { frames, warnings } = await read(packed.subarray(0, packed.length / 2));
  expect(frames.length).toBeGreaterThan(1800);
  expect(warnings[0]).toContain('gzip data is cut short');
});

test('padding after a gzip loses nothing', async () => {
  const packed = gzipSync(Buffer.concat(LOGS[0][1]));
  expect((await read(Buffer.concat([packed, Buffer.alloc(50_000)]))).frames).toHaveLength(COUNT);
});

test('a tlog may begin with damage, and hold messages that we do not know', async () => {
  const unknown = Buffer.of(0xfd, 1, 0, 0, 0, 1, 1, 0x11, 0x22, 0x33, 9, 9, 9);
  const [first, second, ...rest] = LOGS[0][1];
  const { frames } = await read(
    Buffer.concat([Buffer.from('noise'), first, second, tlogRecord(100.1, unknown), ...rest]),
  );
  expect(frames).toHaveLength(COUNT + 1);
});

test('one wild stamp is dropped, but a clock that steps and stays is believed', async () => {
  const records = [10, 10.1, 9e6, 10.2, 500, 500.1].map((stampS) => tlogRecord(stampS, frame(0)));
  const { frames } = await read(Buffer.concat(records));
  expect(frames.map(({ stampUs }) => stampUs / 1e6)).toEqual([10, 10.1, 10.2, 500, 500.1]);
});

test.each([
  ['it is empty', Buffer.alloc(0)],
  ['it unpacks to nothing', gzipSync('')],
  ['it is not a flight log', Buffer.from('time,x,y\n0,1,2\n')],
  ['it is not a flight log', gzipSync(Buffer.alloc(1e6))],
  ['MAVLink with no time stamps', Buffer.concat([frame(1), frame(2), frame(3)])],
  ['gzipped MCAP', gzipSync(Buffer.from('\x89MCAP0\r\n', 'latin1'))],
  ['Git LFS pointer', Buffer.from('version https://git-lfs.github.com/spec/v1\n')],
])('refuses with "%s"', async (message, bytes) => {
  await expect(read(bytes)).rejects.toThrow(message);
});
