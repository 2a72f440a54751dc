// The guard where a router was: companions, peripherals and ground stations, through the whole kernel.
import { common, minimal } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { encode } from '../../src/kernel/mavlink/codec.js';
import { MESSAGES } from '../../src/kernel/mavlink/dialect.js';
import { BoundRig, global, message } from './contracts/bound.js';
import { AUTOPILOTS, command, Rig, velocity } from './rig.js';

let sequence = 0;
const from = ([systemId, componentId], id, fields = {}) =>
  encode(MESSAGES.get(id), fields, { version: 2, sequence: sequence++ & 0xff, systemId, componentId });
const [CAMERA, COMPANION, STATION, OURS] = [[1, 100], [1, 191], [255, 190], { targetSystem: 1 }];
const beat = (ids, type = 18, autopilot = 8) => from(ids, 0, { type, autopilot, mavlinkVersion: 3 });
const order = ([targetSystem, targetComponent], id) =>
  from(STATION, 76, { targetSystem, targetComponent, command: id });
const LANDING_TARGET = message(common.LandingTarget);

const linksOf = (rig, link, bytes) =>
  rig.loop.give({ type: 'frame', link, bytes }).flatMap((each) => (each.bytes === bytes ? each.link : []));
const hovering = (autopilot) => new Rig(autopilot, { airborne: 30 }).run(2);

describe('routing', () => {
  it("shows operators a companion's reports, and nothing else of an agent's", () => {
    const rig = hovering('ardupilot');
    const reachOperator = (frames) =>
      frames.map((bytes) => linksOf(rig, 'agent', bytes).includes('operator'));
    const reports = [
      beat(COMPANION),
      from(COMPANION, 253, { text: 'hello' }),
      from(CAMERA, 259),
      from(CAMERA, 77, { command: 2000, targetSystem: 255 }),
      from(CAMERA, 110, { targetSystem: 255, payload: [0, 0, 0, 128] }),
      from(COMPANION, 390),
    ];
    expect(reachOperator(reports)).not.toContain(false);
    const others = [
      ...[beat([1, 1]), beat([1, 194]), beat(STATION, 6), beat([7, 1], 2, 3), from([1, 1], 253)],
      from(COMPANION, 77, { command: 3001, ...OURS }),
      from(COMPANION, 76, { command: 2000, ...OURS }),
      ...[84, 102, 126].map((id) => from(COMPANION, id, OURS)),
    ];
    expect(reachOperator(others)).not.toContain(true);
  });

  it("sends an operator's frame to whom it addresses, and no agent can take one from the autopilot", () => {
    const rig = hovering('ardupilot');
    for (const ids of [CAMERA, [1, 1], [1, 154], [2, 1]]) rig.send('agent', beat(ids));
    linksOf(rig, 'autopilot', beat([1, 154], 26));
    const to = (ids) => linksOf(rig, 'operator', order(ids, 512)).join();
    expect([CAMERA, [1, 1], [1, 101], [1, 0], [1, 154], [2, 1]].map(to)).toEqual([
      ...['agent', 'autopilot', 'autopilot'],
      ...Array(3).fill('autopilot,agent'),
    ]);
    for (const bytes of [beat(STATION, 6), from(STATION, 256, OURS)])
      expect(linksOf(rig, 'operator', bytes)).toEqual(['autopilot']);
  });

  it("does not take an operator's command to a companion for a takeover", () => {
    const rig = hovering('ardupilot');
    rig.send('agent', beat(COMPANION));
    rig.send('operator', order(COMPANION, 21));
    expect([rig.run(1).mode, rig.send('agent', velocity(1))]).toEqual(['agent', true]);
  });

  it('lets nothing circle where an operator link leads back to the autopilot', () => {
    const rig = hovering('px4');
    const text = from(COMPANION, 253, { text: 'hello' });
    expect(linksOf(rig, 'agent', text)).toEqual(['autopilot', 'operator']);
    for (const bytes of [text, ...[1, 194].map((id) => from([1, id], 253, { text: 'baudguard: hold' }))])
      expect(['operator', 'autopilot'].flatMap((link) => linksOf(rig, link, bytes))).toEqual([]);
    expect(linksOf(rig, 'operator', from(STATION, 253, { text: 'hello' }))).toEqual(['autopilot']);
  });

  it("sends its texts to operators as the autopilot's, which MAVProxy needs, and toward the radio as its own", () => {
    const rig = Rig.cruising('px4').falseAlarm('position', 4).untilDecision('hold').run(0.2);
    const texts = (link) => rig.heard(link, common.StatusText).map(({ text }) => text);
    const sources = (link) =>
      rig.received[link].filter(({ message }) => message.text?.startsWith('baudguard'));
    expect(['operator', 'autopilot'].map((link) => sources(link).at(-1).componentId)).toEqual([1, 194]);
    expect(texts('autopilot').length).toBeGreaterThan(0);
    expect(texts('operator')).toEqual(expect.arrayContaining(texts('autopilot')));
  });

  it('refuses a command to everyone once another vehicle is on the link', () => {
    const rig = hovering('ardupilot');
    const toAll = Object.assign(velocity(1), { targetSystem: 0, targetComponent: 0 });
    expect(rig.send('agent', toAll)).toBe(true);
    linksOf(rig, 'autopilot', beat([2, 1], 2, 3));
    expect([toAll, velocity(1)].map((each) => rig.send('agent', each))).toEqual([false, true]);
  });
});

describe.each(AUTOPILOTS)('ordinary traffic on %s', (autopilot) => {
  it('passes obstacles and Remote ID under a pilot, and drops chatter with one line of log for each kind', () => {
    const rig = hovering(autopilot);
    rig.vehicle.pilotSelects('position');
    rig.run(1);
    const remoteId = [...MESSAGES.values()].filter(({ MSG_NAME }) => MSG_NAME.startsWith('OPEN_DRONE_ID'));
    const ids = [330, 246, ...remoteId.map(({ MSG_ID }) => MSG_ID)];
    expect(ids.filter((id) => !rig.send('agent', from(COMPANION, id)))).toEqual([]);

    const [sinceS, chatter] = [rig.nowS, [1, 33, 109, 147, 149]];
    for (let round = 0; round < 3; round++, rig.run(0.1))
      expect(chatter.filter((id) => rig.send('agent', from(COMPANION, id)))).toEqual([]);
    expect([rig.notices('dropped').length, rig.notices('refused')]).toEqual([chatter.length, []]);
    expect(rig.heard('agent', common.StatusText, sinceS + 0.01)).toEqual([]);
  });

  it("accepts a request for less than the guard's rate, and keeps the stream", () => {
    const rig = hovering(autopilot);
    expect([command(511, [33, 1e6]), command(511, [0, -1])].map((each) => rig.send('agent', each))).toEqual([
      false,
      false,
    ]);
    expect(rig.heard('agent', common.CommandAck).map(({ result }) => result)).toEqual([0, 2]);
    const sinceS = rig.nowS;
    expect(rig.run(2).heard('agent', minimal.Heartbeat, sinceS).length).toBeGreaterThan(1);
    expect(rig.heard('agent', Object, sinceS).filter((each) => 'relativeAlt' in each).length).toBeGreaterThan(
      8,
    );
  });
});

it('keeps its telemetry under a flood of legacy stream requests', () => {
  const rig = hovering('ardupilot');
  rig.run(4, () => rig.send('agent', from(COMPANION, 66, { ...OURS, startStop: 0 })));
  expect(rig.decisionsSince(2)).toEqual(['proceed']);
});

it("restores a stream at its own rate before an agent's faster one, which the autopilot may deny", () => {
  const rig = hovering('ardupilot').run(2);
  rig.send('agent', command(511, [24, 5000]));
  rig.run(0.05).send('agent', from(COMPANION, 66, { ...OURS, startStop: 0 }));
  const sinceS = rig.nowS;
  const asked = rig
    .run(0.3)
    .heard('autopilot', common.CommandLong, sinceS)
    .filter((each) => each._param1 === 24);
  expect(asked.map((each) => each._param2)).toEqual([200_000, 5000]);
});

it('lets ArduCopter in flight send its parameters or serve a file, but not both at once', () => {
  const rig = hovering('ardupilot').run(2);
  const [list, file] = [from(COMPANION, 21, OURS), from(COMPANION, 110, { ...OURS, payload: [0, 0, 0, 3] })];
  const passes = (...frames) => frames.map((each) => rig.send('agent', each));
  expect(passes(file, list, file)).toEqual([true, false, true]);
  rig.run(1.5);
  expect(passes(list, file)).toEqual([true, false]);
});

it("slows an agent's new stream when the guard's own then starve", () => {
  const rig = hovering('px4').run(1);
  expect(rig.send('agent', command(511, [105, 5000]))).toBe(true);
  let count = 0;
  rig.tamper = (each) => (each instanceof common.Attitude && count++ % 3 > 0 ? null : undefined);
  const asked = rig
    .run(4)
    .heard('autopilot', common.CommandLong)
    .filter((each) => each._param1 === 105);
  expect(asked.map((each) => each._param2)).toEqual([5000, 200_000]);
});

it('answers a refused FTP request with the NAK that its client waits for', () => {
  const rig = hovering('px4');
  rig.send('agent', from(COMPANION, 110, { ...OURS, targetComponent: 1, payload: [0xff, 1, 7, 6] }));
  const { message: nak, componentId } = rig.received.agent.findLast(
    (each) => each.message instanceof common.FileTransferProtocol,
  );
  expect([componentId, nak.targetComponent, ...nak.payload.slice(0, 6), nak.payload[12]]).toEqual([
    1, 191, 0, 2, 7, 129, 1, 6, 9,
  ]);
});

describe('under a contract', () => {
  it('lets a MONITOR only read and report, and feed where that is written out', () => {
    const rig = new BoundRig('ardupilot', { role: 'MONITOR' });
    const frames = () => [from(COMPANION, 232), command(1000), beat(COMPANION), command(512, [148])];
    expect(frames().map((each) => rig.send('agent', each))).toEqual([false, false, true, true]);
    expect(rig.notices('monitor_feeds_barred')).toHaveLength(1);
    rig.bind({ role: 'MONITOR', estimator_feeds: true });
    expect(frames().map((each) => rig.send('agent', each))).toEqual([true, false, true, true]);
  });

  it('allows each payload by its name, in a mission too, but not in a hold or under a pilot', () => {
    const rig = new BoundRig('ardupilot', { allowed_actions: ['gripper', 'sprayer', 'missions'] });
    const [gripper, servo, sprayer] = [command(211, [1, 1]), command(183, [9, 1500]), command(216, [1])];
    expect([gripper, servo, sprayer].map((each) => rig.send('agent', each))).toEqual([true, false, true]);
    const items = [211, 183].map((id) => [0, 0, 0, { command: id }]);
    expect(rig.upload(items)).toEqual(['passed', 'allowed_actions']);
    expect(rig.falseAlarm('position', 4).untilDecision('hold').send('agent', gripper)).toBe(false);
    rig.vehicle.pilotSelects('position');
    expect(rig.run(1).send('agent', gripper)).toBe(false);
  });

  it('passes a landing target while its agent may fly, and in a hold only for the landing that it asked for', () => {
    const flown = (sensor, landAs) => {
      const rig = new BoundRig('ardupilot', {}, { airborne: 30 });
      const before = rig.send('agent', LANDING_TARGET);
      const held = rig.falseAlarm(sensor, 9).untilDecision('hold').send('agent', LANDING_TARGET);
      rig.send(landAs, command(21));
      return [before, held, rig.run(1).send('agent', LANDING_TARGET)];
    };
    expect(flown('height', 'agent')).toEqual([true, false, true]);
    expect(flown('position', 'agent')).toEqual([true, false, false]);
    expect(flown('height', 'operator')).toEqual([true, false, false]);
  });

  it('never speeds up an ArduCopter 4.7 whose own speed is under the limit', () => {
    const rig = new BoundRig('ardupilot');
    const speeds = {
      WPNAV_SPEED: ['WP_SPD', 2],
      WPNAV_SPEED_UP: ['WP_SPD_UP', 1],
      WPNAV_SPEED_DN: ['WP_SPD_DN', 1],
    };
    rig.tamper = (each) => {
      if (each.paramId in speeds) [each.paramId, each.paramValue] = speeds[each.paramId];
    };
    rig.restart().run(3).bind({});
    expect(rig.send('agent', global(-40, 0, 10))).toBe(true);
    expect(
      rig
        .run(1)
        .heard('autopilot', common.CommandLong)
        .filter((each) => each.command === 178),
    ).toEqual([]);
  });
});

describe.each(AUTOPILOTS)("an agent's stream requests on %s", (autopilot) => {
  it('cannot stop a second receiver or a rangefinder', () => {
    const rig = new Rig(autopilot, { airborne: 10 }).run(2);
    const stops = [common.Gps2Raw, common.DistanceSensor].map(({ MSG_ID }) => command(511, [MSG_ID, -1]));
    expect(stops.map((each) => rig.send('agent', each))).toEqual([false, false]);
  });
});

it("slows an agent's legacy streams once they starve the guard's own", () => {
  const rig = new Rig('ardupilot', { airborne: 10 }).run(3);
  const all = (reqMessageRate) => message(common.RequestDataStream, { reqMessageRate, startStop: 1 });
  expect([rig.send('agent', all(250)), rig.send('agent', all(20))]).toEqual([false, true]);
  let lastS = 0;
  rig.tamper = (each) => {
    if (!(each instanceof common.Attitude)) return undefined;
    return rig.nowS - lastS < 0.4 ? null : void (lastS = rig.nowS);
  };
  const rates = rig
    .run(4)
    .heard('autopilot', common.RequestDataStream)
    .map((each) => each.reqMessageRate);
  expect(rates).toEqual([20, 5]);
});
