import fs, { readFileSync, writeFileSync } from 'node:fs';
import { McapWriter, TempBuffer } from '@mcap/core';
import { common } from 'node-mavlink';
import { describe, expect, it, vi } from 'vitest';
import { Kernel } from '../../../src/kernel/kernel.js';
import { FlightLog } from '../../../src/record/flight-log.js';
import type { RecordOptions } from '../../../src/record/flight-log.js';
import { scanMcap } from '../../../src/record/mcap-scan.js';
import { describeReplay } from '../../../src/tools/replay/describe.js';
import { replayLog } from '../../../src/tools/replay/replay.js';
import type { LogRecord } from '../../../src/schema/records.js';
import { UsageError } from '../../../src/schema/usage-error.js';
import { build } from '../../../src/sim/protocol/codec.js';
import { AUTOPILOTS, LINKS, RESUME, Rig, velocity } from '../../kernel/rig.js';
import { HEARTBEAT_HEX, readBack, recordOptions } from '../../record/flight.js';
import { chunkSpans } from '../../record/library-reader.js';
import { fileOf, newKey } from '../../record/tampering.js';

/** A short flight with a hold in it. `starts` has the kernel's state, and the count of records, each second. */
function fly(autopilot: string, config = {}) {
  const rig = new Rig(autopilot, { airborne: 30, config });
  const starts = [];
  for (let second = 0; second < 9; second++) {
    starts.push({ snapshot: rig.kernel.snapshot(), index: rig.records.length });
    if (second === 2) rig.setpoint = velocity(4);
    if (second === 4) rig.falseAlarm('position', 1, 5);
    if (second === 8) rig.send('operator', RESUME);
    rig.run(1);
  }
  return { rig, starts, records: rig.records as LogRecord[] };
}

const flight = fly('ardupilot');
const isDecision = (cycle: number) => (each: LogRecord) =>
  each.topic === '/decisions' && each.message.cycle === cycle;

function openLog({ rig, starts } = flight, options: Partial<RecordOptions> = {}) {
  const setting = { config: rig.config, links: LINKS, snapshot: starts[0]!.snapshot, key: newKey() };
  return FlightLog.open({ ...recordOptions(), ...setting, ...options } as RecordOptions);
}

async function write(records: LogRecord[], options: Partial<RecordOptions> = {}, from = flight) {
  const log = await openLog(from, options);
  for (const record of records) log.write(record);
  await log.close();
  return log.path;
}

async function replay(path: string) {
  const result = await replayLog(path);
  return { ...result, text: describeReplay(result) };
}

/** The flight as a guard that decided otherwise in cycle 30 would have recorded and sealed it. */
function withOtherDecision(reason = 'because'): LogRecord[] {
  const index = flight.records.findIndex(isDecision(30));
  const record = structuredClone(flight.records[index]) as Extract<LogRecord, { topic: '/decisions' }>;
  record.message.decision.reason = reason;
  return flight.records.with(index, record);
}

describe('a true record', () => {
  it.each(AUTOPILOTS)(
    'replays alone from a file begun in any second of a flight on %s',
    async (autopilot) => {
      const flown = autopilot === 'ardupilot' ? flight : fly(autopilot);
      expect(flown.rig.decisionsSince(3)).toEqual(expect.arrayContaining(['proceed', 'hold']));
      for (const [second, { snapshot, index }] of flown.starts.entries()) {
        const records = flown.records.slice(index, flown.starts[second + 1]?.index);
        const result = await replay(await write(records, { snapshot }, flown));
        expect(result.text).toMatch(/^Replay: SAME\n {2}All \d+ records came out the same: .*\.$/);
        expect(result.counts.records).toBe(records.length);
      }
    },
  );

  it('replays under --monitor, and says so', async () => {
    const flown = fly('ardupilot', { monitor: true });
    const { verdict, text } = await replay(await write(flown.records, {}, flown));
    expect([verdict, text]).toEqual(['same', expect.stringContaining('--monitor')]);
  });

  it('replays with the profile that it holds', async () => {
    const profile = { version: 1 as const, sigmas: { position_velocity: 0.001, position_ratio: 0.9 } };
    const rig = new Rig('ardupilot', { airborne: 30 });
    rig.kernel = new Kernel(rig.config, LINKS, { profile });
    rig.run(4);
    expect((await replay(await write(rig.records, { profile }))).verdict).toBe('same');
    expect((await replay(await write(rig.records))).verdict).toBe('differs');
  });

  it('replays though its signatures and keys are blanked, and says so', async () => {
    const rig = new Rig('ardupilot').run(1);
    rig.send('operator', Buffer.from(`fd0901${HEARTBEAT_HEX.slice(6)}07010203040506aabbccddeeff`, 'hex'));
    rig.send('operator', build(common.SetupSigning, { secretKey: new Array(32).fill(7) }));
    const { verdict, text } = await replay(await write(rig.run(0.5).records));
    expect([verdict, text]).toEqual(['same', expect.stringMatching(/signatures.* 1 frame/)]);
  });

  it('replays as far as it goes if it is cut, even inside a step', async () => {
    const path = await write(flight.records.slice(0, flight.records.findIndex(isDecision(30)) + 1));
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.subarray(0, (await chunkSpans(bytes)).at(-1)!.start + 10));
    expect(await replay(path)).toMatchObject({
      verdict: 'same',
      counts: { cycles: 31 },
      text: expect.stringContaining('cut at its end'),
    });
  });
});

describe('a difference', () => {
  it('is named by its time, cycle, field and both values', async () => {
    const { verdict, text } = await replay(await write(withOtherDecision()));
    expect(verdict).toBe('differs');
    expect(text).toMatch(
      /at 3\.0\d+ s, after the decision of cycle 29, in \/decisions decision\.reason:\n +recorded: "because"\n +replayed: "\w+"/,
    );
  });

  it('is found in one bit of a frame that the guard sent', async () => {
    const index = flight.records.findLastIndex(
      (each) =>
        each.topic === '/mavlink/frames' && each.message.link === 'guard' && each.message.bytes[7] === 82,
    );
    const record = structuredClone(flight.records[index]) as Extract<LogRecord, { topic: '/mavlink/frames' }>;
    record.message.bytes[20]! ^= 1;
    const { verdict, text } = await replay(await write(flight.records.with(index, record)));
    expect([verdict, text]).toEqual([
      'differs',
      expect.stringContaining('byte 20 of a frame (SET_ATTITUDE_TARGET)'),
    ]);
  });

  it('is found in a refused frame that was let through', async () => {
    const index = flight.records.findIndex(
      (each) => each.topic === '/mavlink/frames' && each.message.verdict === 'refused',
    );
    const record = structuredClone(flight.records[index]) as Extract<LogRecord, { topic: '/mavlink/frames' }>;
    record.message.to = ['autopilot'];
    expect((await replay(await write(flight.records.with(index, record)))).text).toMatch(
      /DIFFERS.*frames to\.0/s,
    );
  });

  const decided = flight.records.findIndex(isDecision(30));
  const stray: LogRecord = {
    topic: '/notices',
    timeNs: 99e9,
    message: { severity: 'info', code: 'a', message: 'b' },
  };
  it.each([
    ['a missing actuation', flight.records.toSpliced(decided + 1, 1)],
    ['a missing decision', flight.records.toSpliced(decided, 1)],
    ['a repeated decision', flight.records.toSpliced(decided, 0, flight.records[decided]!)],
    ['a missing last record', flight.records.slice(0, decided + 1)],
    ['a record that no input caused', [...flight.records, stray]],
  ])('is found in %s', async (_, records) => {
    expect(await replay(await write(records))).toMatchObject({ verdict: 'differs', difference: {} });
  });

  it('prints no control character of the log', async () => {
    const { text } = await replay(await write(withOtherDecision('\u009b2J\u001b[2J\u202e')));
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  });

  it('proves nothing if another kernel version recorded it, which is said either way', async () => {
    const options = { kernelVersion: 'older' };
    const text = expect.stringContaining('another kernel version: older');
    expect(await replay(await write(flight.records, options))).toMatchObject({ verdict: 'same', text });
    expect(await replay(await write(withOtherDecision(), options))).toMatchObject({
      verdict: 'inconclusive',
      text,
    });
    expect(await replay(await write(flight.records, { ...options, snapshot: '{}' }))).toMatchObject({
      verdict: 'inconclusive',
      text,
    });
  });

  it('proves nothing after the kernel threw on input that the log lacks', async () => {
    const fault: LogRecord = {
      topic: '/notices',
      timeNs: 0,
      message: { severity: 'critical', code: 'kernel_fault', message: '' },
    };
    expect((await replay(await write([fault, ...flight.records]))).verdict).toBe('same');
    expect((await replay(await write([fault, ...withOtherDecision()]))).verdict).toBe('inconclusive');
  });
});

describe('a record that is not whole', () => {
  const gap = { cause: 'queue_full' as const, records_lost: 5, first_stamp_ns: 3e9, last_stamp_ns: 3e9 };

  it('is replayed up to a gap, and is inconclusive', async () => {
    const log = await openLog();
    const index = flight.records.findIndex(isDecision(30));
    for (const record of flight.records.slice(0, index)) log.write(record);
    log.markGap(gap);
    for (const record of flight.records.slice(index + 5)) log.write(record);
    await log.close();
    expect(await replay(log.path)).toMatchObject({
      verdict: 'inconclusive',
      counts: { cycles: 30 },
      obstacle: expect.stringContaining('lost at 3.0'),
    });
  });

  it('replays in the file after a failed write', async () => {
    const log = await openLog();
    const { snapshot, index } = flight.starts[5]!;
    const write = vi.spyOn(fs, 'writeSync').mockReturnValue(0);
    for (const record of flight.records.slice(0, index)) log.write(record);
    write.mockRestore();
    log.startFile(snapshot);
    for (const record of flight.records.slice(index)) log.write(record);
    await log.close();
    expect((await readBack(log.path)).on('/log/gaps')).toHaveLength(1);
    expect((await replay(log.path)).verdict).toBe('same');
  });

  it.each([
    ['sealed', {}, 'differs', 'the seal is broken'],
    ['unsealed', { key: undefined }, 'inconclusive', 'the file is damaged'],
  ])('does not pass if it is damaged and %s', async (_, options, verdict, text) => {
    const path = await write(flight.records, options);
    const bytes = readFileSync(path);
    bytes[(await chunkSpans(bytes))[3]!.end - 20]! ^= 0xff;
    writeFileSync(path, bytes);
    expect(await replay(path)).toMatchObject({ verdict, text: expect.stringContaining(text) });
  });

  it.each([
    ['no records', [], {}, 'nothing to replay'],
    ['an analysis', flight.records.slice(0, 9), { analysis: true }, 'it is an analysis'],
    ['no usable state', flight.records.slice(0, 9), { snapshot: '{' }, 'cannot take'],
  ])('is inconclusive with %s', async (_, records, options, obstacle) => {
    expect(await replay(await write(records, options))).toMatchObject({
      verdict: 'inconclusive',
      obstacle: expect.stringContaining(obstacle),
    });
  });
});

it.each([
  ['sealed', {}],
  ['unsealed', { key: undefined }],
])('finds the difference in a record that another program rewrote: %s', async (_, options) => {
  const path = await write(withOtherDecision(), options);
  const plains = [];
  for await (const found of scanMcap(path))
    if (found.type === 'record' && found.chunk) plains.push(found.chunk.plain);
  writeFileSync(path, fileOf(plains, { profile: '', library: 'other' }));
  expect(await replay(path)).toMatchObject({ verdict: 'differs', difference: { afterCycle: 29 } });
});

it("refuses another program's MCAP file", async () => {
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable });
  await writer.start({ profile: '', library: 'other' });
  await writer.end();
  const path = await write([]);
  writeFileSync(path, writable.get());
  await expect(replayLog(path)).rejects.toThrow(
    new UsageError(`cannot replay ${path}: baudguard did not record it`),
  );
});
