import { common, minimal } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { Kernel } from '../../src/kernel/kernel.js';
import { TOPIC_SCHEMAS } from '../../src/schema/records.js';
import { build, FrameWriter } from '../../src/sim/protocol/codec.js';
import { ARM, AUTOPILOTS, command, GPS_LOSS, LINKS, Rig, velocity } from './rig.js';

const texts = (rig, link) => rig.heard(link, common.StatusText).map(({ text }) => text);
const sixtySix = build(common.RequestDataStream, { targetSystem: 1, reqMessageRate: 4, startStop: 1 });

describe.each(AUTOPILOTS)('the kernel on %s', (autopilot) => {
  it('makes motion wait, and says why, until it has read its parameters', () => {
    const rig = new Rig(autopilot, { airborne: true });
    rig.tamper = (message) => (message instanceof common.ParamValue ? null : undefined);
    expect(rig.run(5).send('agent', velocity(1))).toBe(false);
    expect(texts(rig, 'agent').at(-1)).toMatch(
      /^baudguard: not ready, reading (MPC_THR_HOVER|GUID_OPTIONS)$/,
    );
    rig.tamper = undefined;
    expect(rig.run(1.5).send('agent', velocity(1))).toBe(true);
    expect(rig.guardCommands()).toEqual([]);
  });

  it('lets no agent move an airframe that is not a multicopter', () => {
    const rig = new Rig(autopilot);
    rig.tamper = (message) => {
      if (message instanceof minimal.Heartbeat) message.type = minimal.MavType.FIXED_WING;
    };
    expect(rig.run(5).send('agent', ARM)).toBe(false);
    expect(texts(rig, 'agent').at(-1)).toBe('baudguard: not ready, not a multicopter');
  });

  it('is ready again after each of ten restarts', () => {
    const rig = Rig.onGround(autopilot);
    for (let restart = 0; restart < 10; restart++) {
      rig.run(3).vehicle.reboot();
      expect(rig.run(5).decision).toBe('proceed');
    }
    expect(rig.notices('autopilot_found')).toHaveLength(11);
    expect(rig.notices('autopilot_lost')).toEqual([]);
  });

  it('gets its rates back from a client that keeps lowering them, with no false hold', () => {
    const rig = Rig.cruising(autopilot);
    for (let round = 0; round < 4; round++) {
      for (const message of [sixtySix, command(511, [30, -1]), command(511, [331, 2e6])]) {
        const passes =
          round % 2 === 0 || message === sixtySix || (message._param1 === 331 && autopilot !== 'px4');
        expect(rig.send(round % 2 ? 'agent' : 'operator', message)).toBe(passes);
      }
      const sinceS = rig.run(1).nowS;
      expect(rig.run(4).heard('agent', common.Attitude, sinceS).length).toBeGreaterThanOrEqual(39);
    }
    expect(rig.decisionsSince(3)).toEqual(['proceed']);
  });

  it('never lowers a rate that another client raised', () => {
    const rig = Rig.cruising(autopilot);
    rig.send('agent', command(511, [30, 20_000]));
    const sinceS = rig.run(10).nowS;
    expect(rig.run(2).heard('agent', common.Attitude, sinceS).length).toBeGreaterThanOrEqual(99);
  });

  it('never beats as a ground station, and warns of an agent that does', () => {
    const rig = Rig.cruising(autopilot);
    const own = rig.received.autopilot.filter(({ message }) => message instanceof minimal.Heartbeat);
    expect(new Set(own.map((r) => `${r.systemId}/${r.componentId} ${r.message.type}`))).toEqual(
      new Set(['1/194 18']),
    );
    for (let beat = 0; beat < 3; beat++)
      expect(rig.send('agent', build(minimal.Heartbeat, { type: 6 }))).toBe(true);
    expect(rig.notices('agent_beats_as_ground_station')).toHaveLength(1);
  });

  it('keeps its own acknowledgements and heartbeats from clients', () => {
    const rig = Rig.cruising(autopilot);
    expect(rig.heard('agent', common.CommandAck)).toEqual([]);
    expect(rig.received.agent.filter(({ componentId }) => componentId !== 1)).toEqual([]);
  });

  it("takes telemetry only from the autopilot's own component on its own link", () => {
    const rig = Rig.cruising(autopilot);
    const noFix = (componentId) =>
      new FrameWriter({ systemId: 1, componentId }).encode(build(common.GpsRawInt, {}));
    rig.run(2, () => {
      rig.send('agent', noFix(1));
      rig.send('operator', noFix(1));
      rig.send('autopilot', noFix(220));
    });
    expect(rig.decisionsSince(3)).toEqual(['proceed']);
    expect(rig.received.operator.some(({ componentId }) => componentId === 220)).toBe(true);
  });

  it('answers each refused command at once, and limits its texts', () => {
    const rig = Rig.cruising(autopilot).falseAlarm('position', 4).untilDecision('hold');
    rig.run(3, () => rig.send('agent', rig.setMode('mission')));
    const acks = rig.received.agent.filter(({ message }) => message instanceof common.CommandAck);
    expect(acks).toHaveLength(300);
    expect(acks[0]).toMatchObject({
      componentId: 1,
      message: { command: 176, result: 1, targetComponent: 191 },
    });
    expect(texts(rig, 'agent').filter((text) => text.includes('refused, state not trusted'))).toHaveLength(2);
    rig.send('agent', build(common.MissionCount, { targetSystem: 1, count: 3 }));
    expect(rig.heard('agent', common.MissionAck)).toMatchObject([{ type: common.MavMissionResult.DENIED }]);
  });

  it('under --monitor decides the same, passes everything and sends no command', () => {
    const rig = Rig.cruising(autopilot, { config: { monitor: true } })
      .falseAlarm('position', 9)
      .run(3);
    expect(rig.decision).toBe('hold');
    expect(rig.send('agent', build(common.SerialControl, { data: [] }))).toBe(true);
    expect([rig.run(4).decision, rig.cycle.latch]).toEqual(['engage_land', 'fault_persists']);
    expect(rig.speedMps).toBeGreaterThan(3.5);
    expect(rig.guardCommands()).toEqual([]);
    expect(rig.messages('/mavlink/frames').some(({ verdict }) => verdict === 'would_refuse')).toBe(true);
  });

  it('goes on from a snapshot exactly as it would have, and writes records that fit their schemas', () => {
    const rig = Rig.cruising(autopilot);
    rig.vehicle.inject(GPS_LOSS);
    const twin = new Kernel(rig.config, LINKS, { snapshot: rig.run(2).kernel.snapshot() });
    const [original, replayed] = [[], []];
    rig.onEvent = (event, effects) => {
      original.push(JSON.stringify(effects));
      replayed.push(JSON.stringify(twin.step(event)));
    };
    rig.run(6);
    expect(replayed).toEqual(original);
    for (const { topic, message } of rig.records.filter(({ topic }) => topic in TOPIC_SCHEMAS)) {
      if (topic !== '/mavlink/frames') expect(TOPIC_SCHEMAS[topic].parse(message)).toEqual(message);
    }
  });
});
