import { existsSync, linkSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { McapStreamReader } from '@mcap/core';
import { beforeAll, describe, expect, it } from 'vitest';
import { exportLog } from '../../../src/tools/export/export.js';
import { writeWhole } from '../../../src/tools/export/output-file.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { decompressHandlers, openIndexed } from '../../record/library-reader.js';
import { baudguard, cut, damaged, eventfulFlight, newFolder, recordOf } from '../report/flights.js';

let sealed: string;
let unsealed: string;

beforeAll(async () => {
  const rig = eventfulFlight();
  [sealed, unsealed] = [await recordOf(rig), await recordOf(rig, { sealed: false })];
});

const exported = async (path, format) => (await exportLog(path, format, newFolder())).path;

async function answers(path) {
  const { verdict, truncated, complete, sealed } = await verifyLog(path);
  return { verdict, truncated, complete, sealed };
}

/** Both of the official readers must agree on it. */
async function countMessages(path: string): Promise<number> {
  const bytes = readFileSync(path);
  let indexed = 0;
  for await (const message of (await openIndexed(bytes)).readMessages())
    indexed += Number(message.data.length > 0);
  const stream = new McapStreamReader({ decompressHandlers, validateCrcs: true });
  stream.append(bytes);
  let streamed = 0;
  for (let record; (record = stream.nextRecord());) streamed += Number(record.type === 'Message');
  expect([stream.done(), streamed]).toEqual([true, indexed]);
  return indexed;
}

describe('a repair', () => {
  it('leaves a whole record as it was', async () => {
    expect(readFileSync(await exported(sealed, 'mcap')).equals(readFileSync(sealed))).toBe(true);
  });

  it('opens a cut record to the official readers, and keeps its seal and its cut', async () => {
    const input = await cut(sealed, 0.6);
    await expect(openIndexed(readFileSync(input))).rejects.toThrow();
    const copy = await exported(input, 'mcap');
    expect((await countMessages(copy)) / (await countMessages(sealed))).toBeCloseTo(0.6, 1);
    expect(await answers(copy)).toEqual({
      verdict: 'holds',
      truncated: true,
      complete: false,
      sealed: 'valid',
    });
  });

  it.each([
    ['sealed and damaged', () => damaged(sealed, 0.5)],
    ['unsealed and damaged', () => damaged(unsealed, 0.5)],
    ['unsealed and cut', () => cut(unsealed, 0.5)],
  ])('never makes a record that is %s pass for whole, even done twice', async (_name, spoil) => {
    const input = await spoil();
    const copy = await exported(await exported(input, 'mcap'), 'mcap');
    expect(await countMessages(copy)).toBeGreaterThan(300);
    expect(await answers(copy)).toEqual({ ...(await answers(input)), complete: false });
  });
});

describe('the output', () => {
  it('is never the input, by any name', async () => {
    const folder = newFolder();
    const [input, hard, soft] = ['in.bin', 'hard', 'soft'].map((name) => join(folder, name));
    writeFileSync(input, readFileSync(sealed));
    linkSync(input, hard);
    symlinkSync(input, soft);
    for (const out of [input, hard, soft]) {
      await expect(exportLog(input, 'mcap', out)).rejects.toThrow('is the input itself');
    }
    expect(readFileSync(input).equals(readFileSync(sealed))).toBe(true);
  });

  it('never replaces another flight record', async () => {
    await expect(exportLog(sealed, 'mcap', unsealed)).rejects.toThrow('is a flight record');
    await expect(exportLog(sealed, 'csv', await cut(sealed, 0.5))).rejects.toThrow('is a flight record');
  });

  it('replaces an earlier export, and makes its own folder', async () => {
    const out = join(newFolder(), 'new', 'cycles.csv');
    await exportLog(await cut(sealed, 0.5), 'csv', out);
    const { length } = readFileSync(out);
    await exportLog(sealed, 'csv', out);
    expect(readFileSync(out).length).toBeGreaterThan(length);
    expect(readdirSync(dirname(out))).toEqual(['cycles.csv']);
  });

  it('is left as it was when writing fails half way', async () => {
    const out = join(newFolder(), 'cycles.csv');
    writeFileSync(out, 'earlier');
    function* failing() {
      yield 'half';
      throw new Error('no more');
    }
    await expect(writeWhole(out, failing())).rejects.toThrow('no more');
    expect([readFileSync(out, 'utf8'), readdirSync(dirname(out))]).toEqual(['earlier', ['cycles.csv']]);
  });
});

describe('the command', () => {
  it('says what was lost, and exits with 0', async () => {
    const out = join(newFolder(), 'repaired.mcap');
    const { status, stdout } = baudguard('export', await cut(sealed, 0.5), '--format', 'mcap', '--out', out);
    expect([status, existsSync(out)]).toEqual([0, true]);
    expect(stdout).toContain('The record is cut at its end');
  });

  it('refuses an unknown format and a file that is no record, in one line, writing nothing', () => {
    const folder = newFolder();
    for (const [input, format, cause] of [
      [sealed, 'xlsx', 'choose one of: mcap, tlog, csv, foxglove, ghost'],
      ['package.json', 'csv', 'not an MCAP file'],
    ]) {
      const { status, stderr } = baudguard('export', input, '--format', format, '--out', join(folder, 'out'));
      expect([status, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringContaining(cause)]]);
    }
    expect(readdirSync(folder)).toEqual([]);
  });
});
