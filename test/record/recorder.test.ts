import { ChildProcess, execFile } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished, vi } from 'vitest';
import { packBatch, unpackBatch } from '../../src/record/batch.js';
import { MAX_QUEUED_RECORDS, Recorder } from '../../src/record/recorder.js';
import { UsageError } from '../../src/schema/usage-error.js';
import { HEARTBEAT_HEX, cycle, cycles, frame, readBack, recordOptions, writeLog } from './flight.js';

const PATIENCE = { timeout: 30_000 };

it('writes the chunks that a FlightLog writes', async () => {
  const records = cycles(300).flatMap((record) => [record, frame(record.timeNs)]);
  const recorder = await Recorder.open(recordOptions());
  for (const record of records) recorder.write(record);
  await recorder.close();
  const [ours, theirs] = [await readBack(recorder.path), await readBack(await writeLog(records))];
  expect(ours.chunks.slice(1)).toEqual(theirs.chunks.slice(1));
  expect([ours.messages.length, ours.truncated]).toEqual([records.length + 1, false]);
});

it("sends a frame's own bytes, not the buffer that they are a view of", () => {
  const large = new Uint8Array(1 << 20);
  large.set(Buffer.from(HEARTBEAT_HEX, 'hex'), 500);
  const records = [frame(0, large.subarray(500, 521)), ...cycle(1), frame(2e8, large.subarray(500, 510))];
  const batch = packBatch(records);
  expect(batch.frameBytes.byteLength).toBeLessThan(100);
  expect(unpackBatch(structuredClone(batch))).toEqual(records);
});

it('puts records on the disk while it runs', async () => {
  const recorder = await Recorder.open(recordOptions());
  for (const record of cycles(10)) recorder.write(record);
  await vi.waitFor(
    async () => expect((await readBack(recorder.path)).on('/actuations')).toHaveLength(8),
    PATIENCE,
  );
  await recorder.close();
});

it('refuses to start in a directory that it cannot write', async () => {
  const options = recordOptions();
  const directory = join(options.directory, 'file');
  writeFileSync(directory, '');
  await expect(Recorder.open({ ...options, directory })).rejects.toBeInstanceOf(UsageError);
});

it('asks once for a new file, and parts the records exactly where it was started', async () => {
  const recorder = await Recorder.open(recordOptions({ max_log_file_mb: 0.01 }));
  const firstPath = recorder.path;
  for (const record of cycles(100)) recorder.write(record);
  await vi.waitFor(() => expect(recorder.wantsNewFile).toBe('size'), PATIENCE);
  for (const record of cycle(100)) recorder.write(record);
  recorder.startFile('second state');
  expect(recorder.wantsNewFile).toBeUndefined();
  for (const record of cycle(101)) recorder.write(record);
  await recorder.close();
  expect(basename(recorder.path)).toBe('flight-000002.mcap');
  expect((await readBack(firstPath)).on('/decisions')).toHaveLength(101);
  expect((await readBack(recorder.path)).on('/decisions')).toMatchObject([{ cycle: 101 }]);
});

it("passes on its process's problems", async () => {
  const options = recordOptions();
  const recorder = await Recorder.open(options);
  rmSync(options.directory, { recursive: true });
  writeFileSync(options.directory, '');
  recorder.startFile('state');
  await recorder.close();
  expect(options.problems).toEqual([expect.stringMatching(/^cannot start a file in /)]);
});

async function openWithChild(options) {
  const spawned = vi.spyOn(ChildProcess.prototype, 'spawn');
  const recorder = await Recorder.open(options);
  const [child] = spawned.mock.contexts;
  spawned.mockRestore();
  return { recorder, child };
}

it('goes on in a new file when its process has died, with the gap and what is in force', async () => {
  const options = recordOptions();
  const { recorder, child } = await openWithChild(options);
  const firstPath = recorder.path;
  const site = { version: 3, set_at: '', prohibited_zones: [] };
  recorder.write({ timeNs: 0, topic: '/contracts', message: { agents: [], site } });
  for (const record of cycle(1)) recorder.write(record);
  // It has taken these, and they die with its open chunk.
  await once(child, 'message');
  child.kill('SIGKILL');
  await vi.waitFor(() => expect(recorder.wantsNewFile).toBe('error'), PATIENCE);
  for (const record of cycle(2)) recorder.write(record);
  expect(recorder.health()).toMatchObject({ state: 'stopped', gaps: 1 });
  recorder.startFile('later state');
  expect(recorder.health().state).toBe('stopped');
  await vi.waitFor(() => expect(recorder.health().state).toBe('recording'), PATIENCE);
  for (const record of cycle(3)) recorder.write(record);
  await recorder.close();
  const { on } = await readBack(recorder.path);
  expect(on('/log/opening')).toMatchObject([
    { kernel_snapshot: 'later state', governance: { site }, previous_file: basename(firstPath) },
  ]);
  const lost = 1 + 2 * cycle(1).length;
  expect(on('/log/gaps')).toMatchObject([
    { records_lost: lost, first_stamp_ns: 0, last_stamp_ns: cycle(2)[0].timeNs },
  ]);
  expect(recorder.health().records_lost).toBe(lost);
  expect(on('/decisions')).toMatchObject([{ cycle: 3 }]);
  expect(options.problems).toEqual([expect.stringContaining('SIGKILL; starting another')]);
});

it.each(['anything', undefined])(
  'ends a process that hangs, having opened despite %s',
  async (opensDespite) => {
    const options = { ...recordOptions(), opensDespite };
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const { recorder, child } = await openWithChild(options);
    child.kill('SIGSTOP');
    for (let second = 0; second < 125; second++) {
      recorder.write(frame(second * 1e9));
      vi.advanceTimersByTime(1000);
      if (second === 20) expect(child.stdio[4].destroyed).toBe(false);
    }
    vi.useRealTimers();
    await vi.waitFor(() => expect(recorder.wantsNewFile).toBe('error'), PATIENCE);
    expect(recorder.health().records_lost).toBe(125);
    await recorder.close();
  },
);

it('drops whole cycles when its queue is full, says so once, and counts them in a gap', async () => {
  const options = recordOptions();
  const recorder = await Recorder.open(options);
  // The loop never yields, so the recorder hears of no progress, as if the disk had stalled.
  const records = [frame(0), ...cycles(MAX_QUEUED_RECORDS / 4 + 500)];
  for (const record of records) recorder.write(record);
  await recorder.close();
  const { on, messages } = await readBack(recorder.path);
  const [gap, ...others] = on('/log/gaps');
  expect([gap.cause, others]).toEqual(['queue_full', []]);
  expect(messages.length - 2 + gap.records_lost).toBe(records.length);
  expect(on('/actuations')).toHaveLength(on('/predictions/outcomes').length);
  expect(options.problems).toEqual([expect.stringMatching(/not keeping up/)]);
});

it('ignores records after it is closed, and may be closed twice', async () => {
  const recorder = await Recorder.open(recordOptions());
  const closing = recorder.close();
  recorder.write(frame(0));
  await Promise.all([closing, recorder.close()]);
  expect((await readBack(recorder.path)).messages).toHaveLength(1);
});

it('runs from dist/, adds no listener to the process, and lets it exit', async () => {
  const { directory, config } = recordOptions();
  const script = `
    const before = process.eventNames().join();
    const options = { ...${JSON.stringify({ directory, config })}, links: [], snapshot: '', onProblem() {} };
    const { FlightLog } = await import('./dist/record/flight-log.js');
    await (await FlightLog.open(options)).close();
    const { Recorder } = await import('./dist/record/recorder.js');
    await (await Recorder.open(options)).close();
    console.log(process.eventNames().join() === before);`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script]);
  expect(stdout).toBe('true\n');
});
