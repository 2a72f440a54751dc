// An order is recorded when it is given and when it is settled. Each tool shows it once, in its last state.
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { FlightLog } from '../../src/record/flight-log.js';
import { auditFleet } from '../../src/tools/audit/audit.js';
import { describeAudit } from '../../src/tools/audit/describe.js';
import { csvOf } from '../../src/tools/export/csv.js';
import { reportPage } from '../../src/tools/report/page/page.js';
import { FlightSummary } from '../../src/tools/report/summary.js';
import { verifyLog } from '../../src/verify/verify.js';
import { cycle, CYCLE_NS, recordOptions } from '../record/flight.js';

/** By cycle. The Stop is still pending as the Land is refused. */
const ORDERS = {
  5: [1, 'stop', 'pending'],
  8: [2, 'land', 'refused'],
  20: [1, 'stop', 'confirmed'],
  25: [3, 'kill', 'pending'],
  55: [3, 'kill', 'not_confirmed'],
  58: [4, 'land', 'pending'],
};

async function recordOrders(rotateAt?: number) {
  const options = recordOptions();
  const log = await FlightLog.open(options);
  for (let index = 0; index < 60; index++) {
    if (index === rotateAt) log.startFile('later state');
    for (const record of cycle(index)) log.write(record);
    if (!ORDERS[index]) continue;
    const [id, command, state] = ORDERS[index];
    const message = { id, operator: 'pilot', order: { command }, accepted: state !== 'refused', state };
    log.write({
      topic: '/orders',
      timeNs: index * CYCLE_NS,
      message: { ...message, message: `now ${state}` },
    });
  }
  await log.close();
  return { path: log.path, directory: options.directory };
}

it('lists each order in the report at the time that it was given', async () => {
  const { path } = await recordOrders();
  const summary = await FlightSummary.read(path);
  expect(summary.flows.orders.map(({ timeS, order, state }) => [timeS, order.command, state])).toEqual([
    [0.5, 'stop', 'confirmed'],
    [0.8, 'land', 'refused'],
    [2.5, 'kill', 'not_confirmed'],
    [5.8, 'land', 'pending'],
  ]);
  const page = reportPage(summary, await verifyLog(path), 'flight.mcap');
  expect([...page.matchAll(/<td class="text">([^<]+)<small>/g)].map(([, words]) => words.trim())).toEqual([
    'Confirmed',
    'Refused',
    'Not confirmed: it may have acted',
    'Still pending where the record ends: it may have acted',
  ]);
});

it('puts each order in the row of the cycle after it, and keeps the rows in order', async () => {
  const rows = (await text(csvOf((await recordOrders()).path))).trim().split('\r\n').slice(1);
  expect(rows.map((row) => parseInt(row))).toEqual([...Array(60).keys()]);
  expect(rows.flatMap((row) => /^(\d+),.*,(\w+ by [^,]+)/.exec(row)?.slice(1).join(' ') ?? [])).toEqual([
    '6 stop by pilot (confirmed)',
    '9 land by pilot (refused)',
    '26 kill by pilot (not confirmed)',
    '59 land by pilot (pending)',
  ]);
});

it.each([undefined, 30])(
  'counts each order once in an audit, with a new file at cycle %s',
  async (rotateAt) => {
    const report = await auditFleet((await recordOrders(rotateAt)).directory);
    const none = { pending: 0, confirmed: 0, refused: 0, not_confirmed: 0 };
    expect(report.orders).toEqual({
      stop: { ...none, confirmed: 1 },
      land: { ...none, refused: 1, pending: 1 },
      kill: { ...none, not_confirmed: 1 },
    });
    expect(describeAudit(report)).toMatch(/kill +1 not confirmed \(may have acted\)/);
  },
);
