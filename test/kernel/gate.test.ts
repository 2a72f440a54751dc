// Every message and command of the dialects, sent by an agent in each situation, on both autopilots.
import { common } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { isParsed, objectionTo } from '../../src/kernel/gate/allow-list/allow-list.js';
import { allowListsFor } from '../../src/kernel/gate/allow-list/lists.js';
import { Kernel } from '../../src/kernel/kernel.js';
import { encode } from '../../src/kernel/mavlink/codec.js';
import { COMMANDS, MESSAGES } from '../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../src/kernel/mavlink/frame.js';
import { requestIn } from '../../src/kernel/mavlink/request.js';
import { build } from '../../src/sim/protocol/codec.js';
import { ARM, AUTOPILOTS, command, GPS_LOSS, KILL, LINKS, Rig, velocity } from './rig.js';

const HEADER = { version: 2, sequence: 0, systemId: 1, componentId: 191 };
const UNKNOWN_ID = Uint8Array.of(0xfd, 1, 0, 0, 0, 1, 191, 0x40, 0xe2, 0x01, 7, 0x12, 0x34);

const FRAMES = [
  ...Array.from(MESSAGES.values(), (message) => encode(message, {}, HEADER)),
  ...[...COMMANDS.keys(), 65000].flatMap((id) =>
    [75, 76].map((carrier) => encode(MESSAGES.get(carrier), { command: id, targetSystem: 1 }, HEADER)),
  ),
  encode(MESSAGES.get(76), { command: 400, _param1: 1, targetSystem: 1 }, HEADER),
  UNKNOWN_ID,
];

const ALWAYS = ['read', 'feed', 'payload', 'stream_rate'];
const DOWNLOADS = ['PARAM_REQUEST_LIST', 'FILE_TRANSFER_PROTOCOL'];
const MOVING = ['motion', 'land', 'return', 'mission_upload'];

function then(rig, act, seconds) {
  act(rig);
  return rig.run(seconds);
}

/** Each situation, and the classes that pass in it. */
const SITUATIONS = {
  'before any autopilot': [(name) => new Rig(name), ALWAYS],
  disarmed: [(name) => Rig.onGround(name), [...ALWAYS, ...MOVING, 'disarm', 'configuration']],
  'disarmed with a fault': [
    (name) => then(Rig.onGround(name), (rig) => rig.vehicle.inject(GPS_LOSS), 2),
    [...ALWAYS, 'mission_upload', 'disarm', 'configuration'],
  ],
  'armed on the ground': [
    (name) => then(Rig.onGround(name), (rig) => rig.send('agent', ARM), 2),
    [...ALWAYS, ...MOVING, 'disarm'],
  ],
  proceeding: [(name) => Rig.cruising(name), [...ALWAYS, ...MOVING]],
  holding: [(name) => Rig.cruising(name).falseAlarm('position', 9).run(2), ALWAYS],
  latched: [(name) => Rig.cruising(name).falseAlarm('compass', 9).run(7), ALWAYS],
  'under a pilot, with a fault': [
    (name) =>
      then(Rig.cruising(name).falseAlarm('compass', 9), (rig) => rig.vehicle.pilotSelects('position'), 1),
    ALWAYS,
  ],
  'killed in the air': [(name) => then(Rig.cruising(name), (rig) => rig.send('operator', KILL), 0), ALWAYS],
};

function passes(rig, kernel, link, bytes) {
  const effects = kernel.step({ type: 'frame', timeNs: rig.nowS * 1e9 + 1e6, link, bytes });
  return effects.some((e) => e.type === 'send' && e.link === 'autopilot' && e.bytes === bytes);
}

/** By the allow-lists alone, which gate/allow-list.test.ts pins. */
function isListed(autopilot, request, disarmed) {
  const setting = { parameters: {}, disarmed };
  return allowListsFor(autopilot).every(
    (list) => isParsed(list, request) && !objectionTo(list, request, setting),
  );
}

describe.each(AUTOPILOTS)('the gate on %s', (autopilot) => {
  it.each(Object.keys(SITUATIONS))(
    '%s: passes an agent what is listed of its classes alone, and an operator all',
    (situation) => {
      const [arrange, classes] = SITUATIONS[situation];
      const rig = arrange(autopilot);
      const snapshot = rig.kernel.snapshot();
      const copy = () => new Kernel(rig.config, LINKS, { snapshot });
      const found = situation === 'before any autopilot' ? undefined : autopilot;
      const operators = copy();
      let agents = copy();
      const wrong = FRAMES.flatMap((bytes) => {
        const request = requestIn(parseFrame(bytes), rig.config.classify);
        const stallsHold =
          autopilot === 'ardupilot' && situation === 'holding' && DOWNLOADS.includes(request.name);
        const isAllowed =
          !stallsHold &&
          classes.includes(request.class) &&
          isListed(found, request, classes.includes('configuration'));
        const right =
          passes(rig, agents, 'agent', bytes) === isAllowed && passes(rig, operators, 'operator', bytes);
        // These may change what the gate says to the next.
        if (request.act || ['land', 'return', 'motion'].includes(request.class)) agents = copy();
        return right ? [] : [`${request.name} (${request.class})`];
      });
      expect(wrong).toEqual([]);
      expect(FRAMES.length).toBeGreaterThan(700);
    },
  );

  it('refuses configuration from the moment that arming is asked for', () => {
    const rig = Rig.onGround(autopilot);
    rig.send('agent', ARM);
    expect(rig.send('agent', build(common.ParamSet, { targetSystem: 1, paramId: 'X' }))).toBe(false);
  });

  it('passes and records NaN in a setpoint exactly, and NaN opens no door in a hold', () => {
    const rig = Rig.cruising(autopilot);
    const setpoint = Object.assign(velocity(1), { x: NaN, yaw: NaN });
    expect(rig.send('agent', setpoint)).toBe(true);
    expect(Buffer.from(rig.messages('/mavlink/frames').at(-1).bytes).readFloatLE(14)).toBeNaN();
    expect(rig.send('agent', command(400, [NaN, 21196]))).toBe(false);
    rig.falseAlarm('position', 4).untilDecision('hold');
    expect([setpoint, command(176, [1, NaN, NaN])].map((each) => rig.send('agent', each))).toEqual([
      false,
      false,
    ]);
  });

  it('admits an unknown id only as the config classifies it', () => {
    const rig = Rig.cruising(autopilot, { config: { classify: { messages: { 123456: 'motion' } } } });
    expect(rig.send('agent', UNKNOWN_ID)).toBe(true);
    expect(rig.falseAlarm('position', 4).untilDecision('hold').send('agent', UNKNOWN_ID)).toBe(false);
  });

  it("forwards the autopilot's frames of unknown id to every other link", () => {
    const effects = Rig.onGround(autopilot).kernel.step({
      type: 'frame',
      timeNs: 4e9,
      link: 'autopilot',
      bytes: UNKNOWN_ID,
    });
    expect(effects.filter(({ bytes }) => bytes === UNKNOWN_ID).map(({ link }) => link)).toEqual([
      'agent',
      'operator',
    ]);
  });
});

it.each([
  ['px4', true],
  ['ardupilot', false],
])("under a pilot on %s, an agent's setpoints pass: %s", (autopilot, expected) => {
  const rig = then(Rig.cruising(autopilot), ({ vehicle }) => vehicle.pilotSelects('position'), 1);
  expect(rig.send('agent', velocity(1))).toBe(expected);
  expect(rig.send('agent', build(common.ManualControl, { target: 1, x: 500 }))).toBe(false);
});
