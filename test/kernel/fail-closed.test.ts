import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { Kernel } from '../../src/kernel/kernel.js';
import { replayLog } from '../../src/tools/replay/replay.js';
import { verifyLog } from '../../src/verify/verify.js';
import { recordOf } from '../verify/flights.js';
import { BoundRig, message, reposition } from './contracts/bound.js';
import { registered } from './flows/governed.js';
import { ARM, AUTOPILOTS, command, GPS_LOSS, LINKS, position, RESUME, Rig, velocity } from './rig.js';

/** A new kernel, which is told these things before it hears the vehicle. */
function restart(rig, ...news) {
  rig.kernel = new Kernel(rig.config, LINKS);
  rig.records = [];
  for (const each of news) rig.govern(each.type ? each : { type: 'host', news: each });
  return rig.until(() => rig.notices('ready').length > 0).run(0.5);
}

async function expectSoundRecord(rig) {
  const path = await recordOf(rig);
  expect(await verifyLog(path)).toMatchObject({ verdict: 'holds' });
  expect((await replayLog(path)).verdict).toBe('same');
}

describe.each(AUTOPILOTS)('a state file that cannot be read, on %s', (autopilot) => {
  const LOST = { kind: 'state_unreadable' };

  it('bars the agent on the ground until Resume, through a further restart', async () => {
    const rig = restart(Rig.onGround(autopilot), LOST);
    restart(rig, { kind: 'restarted', memory: rig.kernel.memory(), age_s: null });
    expect([rig.cycle.latch, rig.send('agent', ARM)]).toEqual(['state_unreadable', false]);
    rig.send('operator', RESUME);
    expect(rig.run(0.5).send('agent', ARM)).toBe(true);
    await expectSoundRecord(rig);
  });

  it('stops a vehicle that an agent was flying', async () => {
    const rig = new Rig(autopilot, { airborne: 30 });
    rig.setpoint = position(500, 0, -30);
    restart(rig.run(3), LOST).run(4);
    expect([rig.cycle.latch, rig.send('agent', velocity(1))]).toEqual(['state_unreadable', false]);
    expect(rig.mode).not.toBe('agent');
    await expectSoundRecord(rig);
  });

  it('sends nothing to a pilot', () => {
    const rig = new Rig(autopilot, { airborne: 30 }).run(2);
    rig.vehicle.pilotSelects('position');
    expect(restart(rig.run(1), LOST).run(2).guardCommands()).toEqual([]);
  });
});

const FEED = message(common.DistanceSensor, { currentDistance: 300, maxDistance: 4000 });
const PICTURE = command(2000);
const START_MISSION = command(300);
const LACKS = { kind: 'start_lacks', problem: 'the ledger is locked' };
const registry = (...agents) => ({ type: 'registry', run_id: 'next', agents });
const passes = (rig, ...frames) => frames.map((frame) => rig.send('agent', frame));

describe('an agent link that matches no contract', () => {
  function beside(contracts, options = {}) {
    const rig = new Rig('ardupilot', options);
    rig.govern(registry(...contracts));
    return rig.run(3);
  }

  it('changes nothing once any contract is registered, but its feeds and reads pass', async () => {
    const rig = beside([registered('survey')]);
    const parameter = message(common.ParamSet, { paramId: 'FENCE_ENABLE', paramType: 9 });
    const upload = message(common.MissionCount, { count: 1 });
    expect(passes(rig, ARM, velocity(1), PICTURE, parameter, upload)).not.toContain(true);
    expect(passes(rig, FEED, command(512, [0]))).toEqual([true, true]);
    expect(rig.notices('refused')[0].message).toContain('agents_without_contract');
    await expectSoundRecord(rig.run(0.5));
  });

  it('gets BAUD alone if none is registered, or the config says that it has none', () => {
    const config = { agents_without_contract: ['agent'] };
    for (const rig of [beside([]), beside([registered('survey')], { config })])
      expect(passes(rig, PICTURE, ARM)).toEqual([true, true]);
  });

  it('has its target stopped when the first contract is registered in flight', () => {
    const rig = beside([], { airborne: 30 });
    rig.send('agent', position(500, 0, -30));
    rig.run(2).govern(registry(registered('survey')));
    expect(rig.run(1).mode).toBe('brake');
  });
});

it('stops the vehicle while the start lacks something, passes feeds, and then lets the agent fly', async () => {
  const rig = new Rig('ardupilot', { airborne: 30 });
  rig.setpoint = position(500, 0, -30);
  restart(rig.run(4), LACKS).run(5);
  expect([rig.speedMps < 0.5, ...passes(rig, velocity(1), FEED)]).toEqual([true, false, true]);
  rig.govern({ type: 'host', news: { ...LACKS, problem: null } });
  expect(rig.run(3).speedMps).toBeGreaterThan(2);
  await expectSoundRecord(rig);
});

describe.each(AUTOPILOTS)('a restart under a contract, on %s', (autopilot) => {
  const LIMITS = { max_speed_mps: 4, max_distance_from_home_m: 33 };
  const ROUTE = [
    [30, 0, 10],
    [20, 20, 10],
  ];

  function flying(start, { before = (rig) => rig, limits = LIMITS } = {}) {
    const rig = new BoundRig(autopilot, LIMITS);
    start(rig);
    const memory = JSON.parse(JSON.stringify(rig.run(3).kernel.memory()));
    rig.kernel = { step: () => [] };
    before(rig);
    const contract = registered('agent', limits, { version: memory.flight.aim.version });
    return restart(rig, { kind: 'restarted', memory, age_s: 0 }, registry(contract));
  }
  const mission = (rig) => rig.upload(ROUTE) && rig.send('agent', START_MISSION);
  const goto = (rig) => rig.send('agent', reposition(30, 0, 10));

  it('reads a mission back, and leaves it alone round a corner by the fence', async () => {
    const rig = flying(mission);
    expect(rig.extremes(16).speedMps).toBeLessThan(4.6);
    expect([rig.distanceFromM([20, 20]) < 2, rig.notices('contract_stop')]).toEqual([true, []]);
    expect(rig.notices('mission_read')).toHaveLength(1);
    expect(rig.heard('agent', common.MissionItemInt)).toEqual([]);
    await expectSoundRecord(rig);
  });

  it('leaves a reposition alone', () => {
    expect(flying(goto).run(9).distanceFromM([30, 0])).toBeLessThan(2);
  });

  it.each([
    ['mission', mission],
    ['reposition', goto],
  ])('stops a %s when its agent is then suspended', async (_name, start) => {
    const rig = flying(start);
    rig.order('suspend', { agent_id: 'agent' });
    expect([rig.run(3).speedMps < 0.5, rig.notices('contract_stop').length]).toEqual([true, 1]);
    await expectSoundRecord(rig);
  });

  it('stops a mission whose items on board break the contract', () => {
    const limits = { ...LIMITS, max_altitude_above_home_m: 12 };
    const climbs = (rig) => rig.upload([ROUTE[0], [20, 20, 18]]) && rig.send('agent', START_MISSION);
    const rig = flying(climbs, { limits }).run(1);
    expect([rig.mode, rig.notices('contract_stop')[0].message]).toEqual([
      'brake',
      expect.stringContaining('max_altitude_above_home_m'),
    ]);
  });

  it('watches the track though the autopilot never gives its mission', () => {
    const before = (rig) => (rig.tamper = (each) => (each instanceof common.MissionCount ? null : undefined));
    const rig = flying(mission, { before, limits: { ...LIMITS, max_distance_from_home_m: 25 } });
    expect(rig.extremes(13).distanceM).toBeLessThan(25);
    expect(rig.notices('mission_unread')).toHaveLength(1);
  });
});

it.each(AUTOPILOTS)(
  'passes no setpoint to %s after a crash 0.3 s into a hold for a lost GPS',
  (autopilot) => {
    const rig = Rig.cruising(autopilot);
    rig.vehicle.inject(GPS_LOSS);
    rig.untilDecision('hold').run(0.3).restart().run(7);
    const verdicts = rig
      .messages('/mavlink/frames')
      .flatMap(({ link, verdict }) => (link === 'agent' ? verdict : []));
    expect(new Set(verdicts)).toEqual(new Set(['refused']));
  },
);
