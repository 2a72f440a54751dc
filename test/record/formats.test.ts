// One record of each format version: the demo's flight, and then that of verify/governed-flight.ts. Never
// replace one: it stands for the files that users hold. It need not replay, because the kernel moves on.
import { readFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { auditFleet } from '../../src/tools/audit/audit.js';
import { repairedMcap } from '../../src/record/repair.js';
import { Flight } from '../../src/tools/report/flight.js';
import { RECORD_FORMAT_VERSION } from '../../src/schema/records.js';
import { verifyLog } from '../../src/verify/verify.js';

const VERSIONS = Array.from({ length: RECORD_FORMAT_VERSION }, (_, index) => index + 1);

describe.each(VERSIONS)('a record of format version %i', (version) => {
  const stem = `test/record/formats/version-${version}`;

  it('still verifies, with a seal that its key confirms', async () => {
    const report = await verifyLog(`${stem}.mcap`, { publicKey: `${stem}.pub` });
    expect(report).toMatchObject({
      verdict: 'holds',
      complete: true,
      sealed: 'valid',
      seal: { confirmed: true },
    });
    expect(report.properties['BAUD-v1'].cycles_precondition_held).toBeGreaterThan(0);
    expect('FLOW-v1' in report.properties).toBe(version > 1);
  });

  it('still makes a report, with the flows that it has', async () => {
    const { cycles, flows } = await Flight.read(`${stem}.mcap`);
    expect([cycles > 0, flows.counts.escalated > 0]).toEqual([true, version > 1]);
  });

  it('is still laid out byte for byte as it was', async () => {
    expect((await buffer(repairedMcap(`${stem}.mcap`))).equals(readFileSync(`${stem}.mcap`))).toBe(true);
  });
});

it('the records of every format version are audited together', async () => {
  const { records, flows, problems } = await auditFleet('test/record/formats');
  expect([records, flows > 0, problems]).toEqual([VERSIONS.length, true, []]);
});
