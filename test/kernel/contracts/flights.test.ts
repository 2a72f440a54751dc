import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { replayLog } from '../../../src/tools/replay/replay.js';
import { verifyLog } from '../../../src/verify/verify.js';
import { kindsIn, recordOf } from '../../verify/flights.js';
import { AUTOPILOTS, command, position, velocity } from '../rig.js';
import { BoundRig, lean, local, MASK, reposition } from './bound.js';

const START_MISSION = command(300);

describe.each(AUTOPILOTS)('%s', (autopilot) => {
  it('stops an 8 m/s stream before the fence, lets it fly away, and leaves a record that holds', async () => {
    const rig = new BoundRig(autopilot);
    rig.setpoint = velocity(8);
    const out = rig.extremes(16);
    expect(out.speedMps).toBeGreaterThan(7);
    expect(out.distanceM).toBeGreaterThan(45);
    expect(out.distanceM).toBeLessThan(59);
    expect([rig.mode, rig.speedMps < 0.3]).toEqual(['agent', true]);
    const texts = rig.heard('agent', common.StatusText).map(({ text }) => text);
    expect(texts).toContain('baudguard: refused, max_distance_from_home_m');
    const flows = rig.messages('/flows').map(({ state, source }) => `${source} ${state}`);
    expect(flows).toEqual(['link EXECUTING', 'link REJECTED', 'link CLOSED']);

    rig.setpoint = velocity(-8);
    expect(rig.run(4).distanceFromM([0, 0])).toBeLessThan(out.distanceM - 12);
    rig.setpoint = position(-30, 0, -10);
    const path = await recordOf(rig.run(1.5));
    expect(kindsIn(await verifyLog(path))).toEqual([]);
    expect((await replayLog(path)).verdict).toBe('same');
  });

  it('stops a vehicle whose agent falls silent with its last setpoint in force', () => {
    const rig = new BoundRig(autopilot, { max_distance_from_home_m: 45 });
    rig.setpoint = velocity(8);
    rig.until(() => rig.distanceFromM([0, 0]) > 19).setpoint = undefined;
    expect(rig.extremes(7).distanceM).toBeLessThan(44);
    expect([rig.mode, rig.cycle.holder, rig.speedMps < 0.3]).toEqual(['brake', 'agent', true]);
    rig.setpoint = velocity(-2);
    expect(rig.run(1.5).mode).toBe('agent');
  });

  it.each([0, 38])(
    'overshoots no limit behind a target, with the agent silent from %i m before it',
    (gapM) => {
      const rig = new BoundRig(autopilot, { max_distance_from_home_m: 60, max_speed_mps: 12 });
      rig.setpoint = position(58, 0, -10);
      rig.until(() => rig.distanceFromM([58, 0]) < Math.max(gapM, 1)).setpoint = undefined;
      expect(rig.extremes(6).distanceM).toBeLessThan(60);
      expect(rig.messages('/flows').map(({ state }) => state)).not.toContain('REJECTED');
    },
  );

  it('passes a target untouched that has no limit behind it', () => {
    const rig = new BoundRig(autopilot, { max_distance_from_home_m: 200, max_speed_mps: 15 });
    rig.setpoint = position(12, 0, -10);
    const frames = rig.run(4).messages('/mavlink/frames');
    expect(frames.filter(({ reason }) => reason === 'guard_flies_it_slower')).toEqual([]);
  });

  it('stops an attitude stream, and does not let it lurch on or drift out in a wind', () => {
    const rig = new BoundRig(
      autopilot,
      { max_distance_from_home_m: 25 },
      { wind: { meanNedMps: [4, 0, 0], gustSigmaMps: 0.5 } },
    );
    rig.setpoint = lean(8);
    const out = rig.extremes(10);
    expect(out.distanceM).toBeGreaterThan(10);
    rig.setpoint = lean(0);
    expect(rig.extremes(8).distanceM).toBeLessThan(24.5);
  });

  it("slows an agent's Return to the contract's speed", async () => {
    const rig = new BoundRig(
      autopilot,
      { max_speed_mps: 3, max_altitude_above_home_m: 40 },
      { airborne: 30 },
    );
    rig.setpoint = velocity(3);
    rig.run(12).setpoint = undefined;
    rig.send('agent', command(20));
    expect([rig.extremes(10).speedMps < 3.5, rig.mode]).toEqual([true, 'return']);
    expect(kindsIn(await verifyLog(await recordOf(rig)))).toEqual([]);
  });

  it('stops a climb under the ceiling, and a descent over the floor', () => {
    const rig = new BoundRig(autopilot, { min_altitude_above_home_m: 10, max_altitude_above_home_m: 18 });
    rig.setpoint = velocity(0, 0, -2.5);
    const { heightM } = rig.extremes(6);
    rig.setpoint = velocity(0, 0, 1.5);
    const { lowestM } = rig.extremes(8);
    expect([heightM > 13, heightM < 18, lowestM < 13, lowestM > 10]).toEqual([true, true, true, true]);
  });

  it.each([
    ['a position setpoint', (rig) => (rig.setpoint = position(30, 0, -10))],
    ['a reposition', (rig) => rig.send('agent', reposition(30, 0, 10))],
    ['a mission', (rig) => rig.upload([[30, 0, 10]]) && rig.send('agent', START_MISSION)],
  ])("flies %s to its end at the contract's speed, not the autopilot's", (_name, start) => {
    const rig = new BoundRig(autopilot, { max_speed_mps: 4, max_distance_from_home_m: 33 });
    start(rig);
    const { speedMps } = rig.extremes(12);
    expect(speedMps).toBeLessThan(4.6);
    expect(rig.distanceFromM([30, 0])).toBeLessThan(2);
    expect(rig.notices('contract_stop')).toEqual([]);
  });

  it('stops a mission when its agent is suspended', () => {
    const rig = new BoundRig(autopilot);
    rig.upload([[50, 0, 10]]);
    rig.send('agent', START_MISSION);
    rig.run(2).order('suspend', { agent_id: 'agent' });
    expect([rig.run(1).mode, rig.verdictOn(START_MISSION)]).toEqual(['brake', 'agent_suspended']);
  });
});

it('stops the vehicle when the autopilot refuses the mode that was to replace a stream', () => {
  const rig = new BoundRig('px4', { allowed_actions: ['setpoints', 'missions', 'unchecked_commands'] });
  rig.setpoint = velocity(4);
  rig.run(2).setpoint = undefined;
  expect(rig.verdictOn(START_MISSION)).toBe('passed');
  expect([rig.run(0.5).mode, rig.cycle.holder]).toEqual(['brake', 'agent']);
});

it('under --monitor passes what it would refuse, and never steers', () => {
  const rig = new BoundRig('ardupilot', { max_distance_from_home_m: 10 }, { config: { monitor: true } });
  rig.setpoint = velocity(4);
  expect(rig.extremes(5).distanceM).toBeGreaterThan(11);
  expect(rig.messages('/mavlink/frames').findLast(({ link }) => link === 'agent')).toMatchObject({
    verdict: 'would_refuse',
    reason: 'limit_exceeded',
  });
  expect(rig.guardCommands()).toEqual([]);
});

it('stops ArduCopter, which moves a position target on by the velocity that came with it', () => {
  const rig = new BoundRig('ardupilot', { max_distance_from_home_m: 11 });
  expect(rig.verdictOn(local(MASK.all, { x: -3, z: -10, vx: 5 }))).toBe('passed');
  expect(rig.extremes(5).distanceM).toBeLessThan(11);
});

it('keeps PX4 from its failsafe when every setpoint since it entered Offboard is refused', () => {
  const rig = new BoundRig('px4');
  rig.send('agent', rig.setMode('brake'));
  rig.run(0.5).send('agent', velocity(0));
  rig.send('agent', rig.setMode('agent'));
  rig.setpoint = velocity(9);
  expect([rig.run(2).mode, rig.cycle.holder]).toEqual(['agent', 'agent']);
});

it('stops a mission that waits at a waypoint when its contract changes', () => {
  const rig = new BoundRig('px4');
  rig.upload([
    [0, 0, 10, { command: 19, param1: 4 }],
    [0, 0, 19],
  ]);
  rig.send('agent', START_MISSION);
  expect(rig.run(3).openFlows).toEqual([]);
  expect(rig.bind({ max_altitude_above_home_m: 12 }).extremes(5).heightM).toBeLessThan(12);
});

it("leaves a silent agent's Return to end", () => {
  const rig = new BoundRig('ardupilot', { on_silence: { after_s: 1, action: 'stop' } });
  rig.setpoint = velocity(5);
  rig.run(4).setpoint = undefined;
  rig.send('agent', command(20));
  expect(rig.run(2).mode).toBe('return');
});

it.each(AUTOPILOTS)('lets %s catch up with a moving target, within the speed limit', (autopilot) => {
  const rig = new BoundRig(autopilot, { max_speed_mps: 5, max_distance_from_home_m: 100 });
  const startS = rig.nowS;
  let topMps = 0;
  rig.run(10, () => {
    rig.setpoint = local(MASK.all, { x: 4 * (rig.nowS - startS), z: -10, vx: 4 });
    topMps = Math.max(topMps, rig.speedMps);
  });
  expect(rig.notices('refused')).toEqual([]);
  expect(rig.distanceFromM([40, 0])).toBeLessThan(2);
  expect(topMps).toBeLessThan(5.5);
});
