// Records that release 24f7032 made, in format 2. Never replace one: it stands for the files that users hold.
// version-2.mcap is the flight of verify/governed-flight.ts. In version-2-blind.mcap all telemetry stalls
// during a mission, and that guard asked for modes without seeing the present one.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { scanMcap } from '../../src/record/mcap-scan.js';
import { repairedMcap } from '../../src/record/repair.js';
import { readOwnRecord } from '../../src/tools/analysis/own-record.js';
import { auditFleet } from '../../src/tools/audit/audit.js';
import { csvOf } from '../../src/tools/export/csv.js';
import { replayLog } from '../../src/tools/replay/replay.js';
import { FlightSummary } from '../../src/tools/report/summary.js';
import { verifyLog } from '../../src/verify/verify.js';
import { kindsIn } from '../verify/flights.js';
import { scratchDirectory } from './flight.js';
import { edited, fileOf } from './tampering.js';

const GOVERNED = 'test/record/formats/version-2.mcap';
const BLIND = 'test/record/formats/version-2-blind.mcap';

/** A copy of the unsealed record that claims another format. */
async function claiming(version: number): Promise<string> {
  const plains = [];
  for await (const found of scanMcap(BLIND)) if (found.chunk) plains.push(found.chunk.plain);
  const path = join(scratchDirectory(), 'flight-000001.mcap');
  const opening = edited(plains[0], '"format_version":2', `"format_version":${version}`);
  writeFileSync(path, fileOf(plains.with(0, opening)));
  return path;
}

it('still verifies a record of format 2, with a seal that its key confirms', async () => {
  const report = await verifyLog(GOVERNED, { publicKey: 'test/record/formats/version-2.pub' });
  expect(report).toMatchObject({
    verdict: 'holds',
    complete: true,
    sealed: 'valid',
    seal: { confirmed: true },
  });
  expect(report.properties['BAUD-v1'].cycles_precondition_held).toBeGreaterThan(0);
  expect(report.properties['FLOW-v1'].cycles_precondition_held).toBeGreaterThan(0);
});

it('judges it by the rules that it was made under', async () => {
  expect((await verifyLog(BLIND)).verdict).toBe('holds');
  expect(kindsIn(await verifyLog(await claiming(3)))).toEqual(['WIRE-v1 mode_request_while_blind']);
});

it('still reports, exports and audits it, with no order to the vehicle taken for confirmed', async () => {
  const { cycles, flows } = await FlightSummary.read(GOVERNED);
  expect([cycles > 0, flows.totals.handlings.size > 0]).toEqual([true, true]);
  expect(flows.orders.map(({ order, state }) => `${order.command} ${state}`)).toEqual([
    'stop not_confirmed',
    'resume confirmed',
    'kill not_confirmed',
  ]);
  expect(await text(csvOf(GOVERNED))).toContain('kill by safety-pilot (not confirmed)');
  const audit = await auditFleet('test/record/formats');
  expect(audit).toMatchObject({ records: 2, problems: [], orders: { kill: { not_confirmed: 1 } } });
  expect(audit.flows).toBeGreaterThan(0);
});

it('still lays it out byte for byte as it was', async () => {
  expect((await buffer(repairedMcap(GOVERNED))).equals(readFileSync(GOVERNED))).toBe(true);
});

it('says which release replays it', async () => {
  expect(await replayLog(GOVERNED)).toMatchObject({
    verdict: 'inconclusive',
    obstacle: expect.stringMatching(
      /format 2, and needs the release that made it: baudguard 0\.1\.0 with kernel \w{16}$/,
    ),
  });
});

it.each([
  [1, /its format is version 1, and this baudguard reads versions 2 to 3$/],
  [9, /its format is version 9, .*; upgrade baudguard$/],
])('refuses format %i in every tool, and says why', async (version, reason) => {
  const path = await claiming(version);
  const analyse = async () => {
    for await (const entries of readOwnRecord(path)) expect(entries).toEqual([]);
  };
  for (const read of [verifyLog, replayLog, analyse, () => FlightSummary.read(path), () => text(csvOf(path))])
    await expect(read(path)).rejects.toThrow(reason);
  await expect(auditFleet(join(path, '..'))).rejects.toThrow(`its format is version ${version}`);
});
