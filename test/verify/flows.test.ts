import { describe, expect, it } from 'vitest';
import { Kernel } from '../../src/kernel/kernel.js';
import { FlightLog } from '../../src/record/flight-log.js';
import { describeReplay } from '../../src/tools/replay/describe.js';
import { replayLog } from '../../src/tools/replay/replay.js';
import { describeVerdict } from '../../src/verify/describe.js';
import { faultsInLimits } from '../../src/verify/flows/terms.js';
import { enters } from '../../src/verify/areas.js';
import { verifyLog } from '../../src/verify/verify.js';
import { BoundRig } from '../kernel/contracts/bound.js';
import { LINKS, velocity } from '../kernel/rig.js';
import { recordOptions } from '../record/flight.js';
import { kindsIn, recordOf } from './flights.js';
import { governedFlight } from './governed-flight.js';

const { rig, midway } = governedFlight();

const isFlow =
  (dfid, state) =>
  ({ topic, message }) =>
    topic === '/flows' && message.dfid === dfid && message.state === state;
const isInput =
  (type, dfid) =>
  ({ topic, message }) =>
    topic === '/governance/inputs' && message.type === type && message.dfid === dfid;
const isOrder =
  (command) =>
  ({ topic, message }) =>
    topic === '/governance/inputs' && message.order?.command === command;
const isFrameOf =
  (dfid) =>
  ({ topic, message }) =>
    topic === '/mavlink/frames' && message.dfid === dfid;
const isContracts = ({ topic }) => topic === '/contracts';

const dropping = (matches) => (records) => records.filter((record) => !matches(record));
const changing = (matches, change) => (records) =>
  records.map((record) =>
    matches(record) ? { ...record, message: { ...record.message, ...change(record.message) } } : record,
  );
const underContract = (terms) =>
  changing(isContracts, ({ agents }) => ({
    agents: agents.map((agent) => ({ ...agent, contract: { ...agent.contract, ...terms } })),
  }));
const point = (north_of_home_m, east_of_home_m) => ({
  north_of_home_m,
  east_of_home_m,
  altitude_above_home_m: 10,
});

describe('a true record of flows', () => {
  it('holds and replays, in a file that ends with a flow open and in the next, each alone', async () => {
    const snapshot = new Kernel(rig.config, LINKS).snapshot();
    const log = await FlightLog.open({ ...recordOptions(), config: rig.config, links: LINKS, snapshot });
    const first = log.path;
    rig.records.forEach((record, index) => {
      if (index === midway.index) log.startFile(midway.snapshot);
      log.write(record);
    });
    await log.close();
    let flowRecords = 0;
    for (const path of [first, log.path]) {
      const report = await verifyLog(path);
      expect(report.verdict, describeVerdict(report)).toBe('holds');
      expect(report.properties['FLOW-v1'].cycles_precondition_held).toBeGreaterThan(0);
      const replay = await replayLog(path);
      expect(replay.verdict, describeReplay(replay)).toBe('same');
      flowRecords += replay.counts.flowRecords;
    }
    expect(flowRecords).toBe(rig.messages('/flows').length);
  });

  it('is not accused of an order that came before a later file showed the vehicle', async () => {
    const before = rig.records.slice(0, rig.records.findIndex(isOrder('stop')));
    const cycleNs = before.findLast(({ topic }) => topic === '/decisions').timeNs;
    const rotateAt = before.findIndex(({ timeNs }) => timeNs === cycleNs);
    expect(kindsIn(await verifyLog(await recordOf(rig, { rotateAt })))).toEqual([]);
  });

  it('is not accused when the records of a ruling are lost', async () => {
    const from = rig.records.findIndex(isInput('ruling', 'flow-3'));
    const report = await verifyLog(await recordOf(rig, { lose: [from, from + 4] }));
    expect([report.verdict, kindsIn(report)]).toEqual(['inconclusive', []]);
  });
});

it("does not accuse a setpoint that primes Offboard before a later file's first cycle", async () => {
  const piloted = new BoundRig('px4');
  piloted.send('operator', piloted.setMode('pilot'));
  const rotateAt = piloted.run(1.05).records.length;
  expect(piloted.send('agent', velocity(1))).toBe(true);
  expect(kindsIn(await verifyLog(await recordOf(piloted.run(0.5), { rotateAt })))).toEqual([]);
});

it('calls an unsealed record incomplete once its outcomes are taken out', async () => {
  const records = rig.records.filter(({ topic }) => topic !== '/predictions/outcomes');
  expect(await verifyLog(await recordOf(rig, { records }))).toMatchObject({
    verdict: 'violated',
    complete: false,
  });
});

it('replays otherwise if an input is not the one that was judged', async () => {
  const edit = changing(isInput('proposal', 'flow-1'), ({ proposal }) => ({
    proposal: { ...proposal, confidence: 0.1 },
  }));
  expect((await replayLog(await recordOf(rig, { records: edit(rig.records) }))).verdict).toBe('differs');
});

it.each([
  [
    'flies a refused flow',
    changing(isFrameOf('flow-3'), () => ({ dfid: 'flow-2' })),
    'FLOW-v1 flow_not_executing',
  ],
  [
    'flies while it waits for a ruling',
    dropping(isFlow('flow-3', 'EXECUTING')),
    'FLOW-v1 flow_not_executing',
  ],
  ['flies what nobody proposed', dropping(isInput('proposal', 'flow-1')), 'FLOW-v1 flow_without_proposal'],
  [
    'revives a refused flow',
    changing(isFlow('flow-3', 'EXECUTING'), () => ({ dfid: 'flow-2' })),
    'FLOW-v1 illegal_transition',
  ],
  ['overrides by itself', dropping(isInput('ruling', 'flow-3')), 'FLOW-v1 flew_without_ruling'],
  [
    'names another operator',
    changing(isInput('ruling', 'flow-3'), () => ({ operator: 'survey' })),
    'FLOW-v1 ruling_misstated',
  ],
  [
    'obeys a late ruling',
    changing(isFlow('flow-3', 'EXECUTING'), () => ({ escalation: { expires_ns: 1 } })),
    'FLOW-v1 ruling_too_late',
  ],
  [
    'lets an override lift a zone',
    changing(isFlow('flow-3', 'EXECUTING'), () => ({ path: [point(0, 0), point(0, 50)] })),
    'FLOW-v1 prohibited_zone_entered',
  ],
  [
    'lets an override lift a hold',
    changing(isFlow('flow-5', 'REJECTED'), () => ({ state: 'EXECUTING' })),
    'FLOW-v1 flew_while_barred',
  ],
  [
    'lets a modified action break a limit',
    underContract({ max_distance_from_home_m: 5 }),
    'FLOW-v1 limit_exceeded',
  ],
  ['flies a forbidden action', underContract({ allowed_actions: ['land'] }), 'FLOW-v1 action_not_allowed'],
  [
    'does not ask about an unsure proposal',
    underContract({ escalate_on_uncertainty: 0.95 }),
    'FLOW-v1 not_escalated',
  ],
  [
    'flies a key twice',
    changing(isFlow('flow-3', 'EXECUTING'), ({ proposal }) => ({
      proposal: { ...proposal, idempotency_key: 'first' },
    })),
    'FLOW-v1 key_flew_twice',
  ],
  [
    "passes a bound link's motion outside any flow",
    (records) =>
      changing(isFrameOf('flow-1'), () => ({ link: 'agent', dfid: undefined }))(
        changing(isContracts, ({ agents }) => ({ agents: [...agents, { ...agents[0], agent_id: 'agent' }] }))(
          records,
        ),
      ),
    'FLOW-v1 motion_without_flow',
  ],
  [
    'flies a flow in a hold',
    changing(
      ({ message }) => message.bytes?.[7] === 82 && message.link === 'guard',
      () => ({ dfid: 'flow-1' }),
    ),
    'GATE-v1 motion_passed',
  ],
  ['makes up a stop', dropping(isOrder('stop')), 'AUTHORITY-v1 latch_without_order'],
  ['makes up a resume', dropping(isOrder('resume')), 'AUTHORITY-v1 latch_lifted_without_cause'],
  ['makes up a kill', dropping(isOrder('kill')), 'AUTHORITY-v1 kill_without_cause'],
  [
    'ignores a stop',
    changing(
      ({ message }) => message.order?.command === 'resume',
      () => ({ order: { command: 'stop' } }),
    ),
    'AUTHORITY-v1 order_ignored',
  ],
])('catches a guard that %s', async (_, edit, violation) => {
  // Most telemetry only costs time here. Without it the ages in the record are faulted, which does no harm.
  const isNeeded = ({ message }) => message.link !== 'autopilot' || message.bytes[7] === 0;
  const records = edit(rig.records.filter(isNeeded));
  expect(kindsIn(await verifyLog(await recordOf(rig, { records })))).toContain(violation);
});

describe('a path and a zone with a notch', () => {
  const home = { latitude_deg: 0, longitude_deg: 179.9999 };
  const corners = [
    [10, -20],
    [50, -20],
    [50, -5],
    [20, -5],
    [20, 5],
    [50, 5],
    [50, 20],
    [10, 20],
  ];
  const wrapped = (degrees) => (degrees > 180 ? degrees - 360 : degrees);
  const zone = {
    polygon: corners.map(([north, east]) => [north / 111_195, wrapped(179.9999 + east / 111_195)]),
  };

  it.each([
    ['through it, with both ends outside', [15, -40], [15, 40], true],
    ['to a place in it', [0, 0], [15, 0], true],
    ['into the notch', [70, 0], [25, 0], false],
    ['along its edge', [10, -40], [10, 40], false],
    ['out of it', [15, 0], [0, 0], false],
  ])('%s', (_, from, to, isEntry) => {
    expect(enters([point(...from), point(...to)], zone, home)).toBe(isEntry);
  });
});

it("takes a take-off's speed for a climb rate, as the guard does", () => {
  const faults = (type) => faultsInLimits({ action: { type, speed_mps: 2 }, path: [] }, { max_speed_mps: 1 });
  expect([faults('takeoff').length, faults('goto').length]).toEqual([0, 1]);
});
