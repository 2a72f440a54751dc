// Each row: a frame, and what PX4's and ArduCopter's lists say of it. One answer stands for both.
import { expect, it } from 'vitest';
import { couldDerail, isParsed, objectionTo } from '../../../src/kernel/gate/allow-list/allow-list.js';
import { allowListsFor } from '../../../src/kernel/gate/allow-list/lists.js';
import { judgeRate } from '../../../src/kernel/gate/stream-rates.js';
import { encode } from '../../../src/kernel/mavlink/codec.js';
import { MESSAGES } from '../../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { requestIn } from '../../../src/kernel/mavlink/request.js';

const HEADER = { version: 2, sequence: 0, systemId: 1, componentId: 191 };
const [OK, ODD, MODE, FORCED] = [undefined, 'unknown_field_value', 'not_a_known_mode', 'forced_arming'];
const [SWITCH, LACKED, LATER] = ['not_a_stick_channel', 'unsupported_command', 'only_while_disarmed'];
const NONE = 0xffff;

const message = (id, fields = {}, classify?, sequence = 0) =>
  requestIn(parseFrame(encode(MESSAGES.get(id), fields, { ...HEADER, sequence })), classify);
const command = (id, ...params) =>
  message(76, { command: id, ...Object.fromEntries(params.map((value, at) => [`_param${at + 1}`, value])) });
const override = (...pulses) =>
  message(70, Object.fromEntries(pulses.map((pulse, at) => [`chan${at + 1}Raw`, pulse])));
const ftp = (opcode, path = '') =>
  message(110, { payload: [0, 0, 0, opcode, path.length, 0, 0, 0, 0, 0, 0, 0, ...Buffer.from(path)] });
const STICKS = [1500, 1500, 1500, 1500];

const PARAMETERS = {
  ...{ RC_MAP_FLTMODE: 5, RC_MAP_THROTTLE: 3 },
  ...{ FLTMODE_CH: 5, RCMAP_THROTTLE: 3, FS_THR_ENABLE: 1, FS_THR_VALUE: 975 },
};
const answers = (request, setting = {}) =>
  ['px4', 'ardupilot'].map((name) =>
    objectionTo(allowListsFor(name)[0], request, { parameters: PARAMETERS, disarmed: false, ...setting }),
  );

it.each([
  ["pymavlink's arming", command(400, 1), OK],
  ["MAVSDK's arming", command(400, 1, NaN, NaN, NaN, NaN, NaN, NaN), OK],
  ['arming with ones', command(400, 1, 1, 1), OK],
  ['arming with 2989', command(400, 1, 2989), FORCED],
  ['arming with what PX4 rounds to 21196', command(400, 1, 21196.4), FORCED],
  ["arming as PX4's IO chip", command(400, 1, 0, 1234), FORCED],
  ['a disarming', command(400, 0), OK],
  ['a forced disarming', command(400, 0, 21196), 'forced_disarming'],
  ["ArduPilot's storage, with its signing key", ftp(4, '@SYS/storage.bin'), ODD],
  ['the safety switch in SET_MODE', message(11, { baseMode: 128, customMode: 1 }), MODE],
  ['the safety switch in DO_SET_MODE', command(176, 128, 1), MODE],
  ['a base mode that is cut to 129', command(176, 385, 4), MODE],
  ["DroneKit's Guided", message(11, { baseMode: 1, customMode: 4 }), MODE, OK],
  ["MAVROS's Offboard", message(11, { baseMode: 129, customMode: 6 << 16 }), OK, MODE],
  ['Hold in SET_MODE', message(11, { baseMode: 1, customMode: (4 << 16) + (3 << 24) }), OK, MODE],
  ['an unknown Auto mode in SET_MODE', message(11, { baseMode: 1, customMode: (4 << 16) + (7 << 24) }), MODE],
  ["MAVSDK's Offboard", command(176, 129, 6, 0, NaN, NaN, NaN, NaN), OK],
  ['a mode whose sub-mode is not given', command(176, 1, 3, NaN), OK],
  ['a mode with a fraction', command(176, 1, 5.5), MODE],
  ['a sub-mode with a fraction', command(176, 1, 6, 0.5), MODE, OK],
  ['Orbit, which PX4 takes for Position', command(176, 1, 3, 1), MODE, OK],
  ['Termination', command(176, 1, 10), MODE],
  ['Turtle', command(176, 1, 28), MODE],
  ['the standard Return', command(262, 5), OK, LACKED],
  ['the standard Land, which is Mission in 1.15', command(262, 7), MODE, LACKED],
  ['a turn', command(115, 90), LACKED, OK],
  ['an orbit', command(34, 10), OK, LACKED],
  ["a camera's command", command(2000, 0, 0, 1), OK],
  ['an infinite parameter', command(1000, -Infinity), ODD],
  ["MAVSDK's reposition", command(192, NaN, 1, NaN, 0), OK],
  ['a reposition with no flags', command(192, -1, NaN), OK],
  ['a reposition with all flags', command(192, -1, -1), OK],
  ['a reposition with unknown flags', command(192, -1, 4), ODD],
  ['a descent speed', command(178, 3, 1), OK],
  ['a speed of no given type', command(178, NaN, 1), OK],
  ['a speed of an unknown type', command(178, 4, 1), ODD],
  ['a reboot', command(246, 1, NaN, NaN, NaN, NaN, NaN), OK],
  ['a reboot of a companion', command(246, NaN, 1), OK],
  ['a crash on purpose', command(246, 42, 24, 71, 94), ODD],
  ['a forced reboot', command(246, 1, 0, 0, 0, 0, 20190226), ODD],
  ['a compass calibration here', command(42006, 90, 0, NaN, NaN), OK],
  ['a compass calibration at the pole', command(42006, 90, 0, -90, 180), OK],
  ['a compass calibration past the pole', command(42006, 90, 0, -91, 0), ODD],
  ['a compass calibration past the date line', command(42006, 90, 0, 0, -181), ODD],
  ['a stream', command(511, 0, 1e5), OK],
  ['a stream that the two would name differently', command(511, 0.6, -1), ODD],
  ['a stream of a negative id', command(511, -1, -1), ODD],
  ['a stream at no rate', command(511, 30, NaN), ODD],
  ['one message', command(512, 148, NaN), OK],
  ['one message that the two would name differently', command(512, 434.6), ODD],
  ['one mode', command(512, 435, 1), OK],
  ['all modes', command(512, 435, 0.2), LATER, OK],
  ['a list of logs', message(117), LATER],
  ['a log', message(119), LATER],
  ['a file', ftp(4, '/fs/microsd/development.txt'), OK],
  ['a device', ftp(4, '/fs/../dev/ttyS1'), ODD],
  ['a list of devices', ftp(3, '/dev'), OK],
  ['a checksum', ftp(14, '/log.ulg'), LATER],
  ["a device's checksum", ftp(14, 'dev/zero'), ODD],
  ['a change of height', message(73, { current: 3 }), OK],
  ['an item of an unknown use', message(39, { current: 4 }), ODD],
  ['a number', message(252, { name: 'LAPS' }), OK],
  ["toy mode's setting", message(252, { name: 'LOGDISARM' }), OK, LATER],
  ['NaN in masked fields', message(84, { typeMask: 0x0dc7, x: NaN, afx: NaN, yaw: NaN, yawRate: NaN }), OK],
  ['NaN in a position', message(84, { typeMask: 0x0df8, z: NaN }), OK, ODD],
  ['NaN in a height', message(86, { typeMask: 0x0df8, alt: NaN }), OK, ODD],
  ['NaN in a masked velocity', message(86, { typeMask: 0x0df8, vx: NaN }), OK],
  ['NaN in a turn', message(84, { typeMask: 0x05c7, yawRate: NaN }), OK, ODD],
  ['NaN in a thrust', message(82, { typeMask: 7, thrust: NaN }), OK, ODD],
  ['NaN in an attitude', message(82, { typeMask: 7, q: [NaN] }), OK, ODD],
  ['NaN in a masked attitude', message(82, { typeMask: 128, q: [NaN] }), OK],
  ['NaN in a masked rate', message(82, { typeMask: 7, bodyYawRate: NaN }), OK],
  ['NaN in a rate', message(82, { typeMask: 128, bodyYawRate: NaN }), OK, ODD],
  ['the sticks alone', override(...STICKS, NONE, NONE, NONE, NONE), OK],
  ["DroneKit's sticks, whose zeros are pulses to PX4", override(...STICKS), SWITCH, OK],
  ['the mode channel', override(...STICKS, 1900, NONE, NONE, NONE), SWITCH],
  ['an auxiliary channel', override(...STICKS, NONE, NONE, NONE, NONE, 0, 2000), SWITCH],
  ['the release of an extended channel', override(...STICKS, NONE, NONE, NONE, NONE, NONE - 1), SWITCH, OK],
  ["a receiver's failsafe throttle", override(NONE, NONE, 900, NONE, NONE, NONE, NONE, NONE), OK, SWITCH],
  ['a joystick', message(69, { z: 500, buttons: 3, enabledExtensions: 3 }), OK],
  ["a joystick's auxiliary input", message(69, { enabledExtensions: 4 }), SWITCH],
])('knows %s', (_name, request, ...expected) => {
  expect(answers(request)).toEqual(expected.length === 1 ? [...expected, ...expected] : expected);
});

it('passes on the ground what would block the autopilot in flight', () => {
  const slow = [ftp(14, '/log.ulg'), message(117), command(512, 435)];
  expect(slow.flatMap((request) => answers(request, { disarmed: true })).filter(Boolean)).toEqual([]);
});

it('takes the stick channels from the parameters', () => {
  const parameters = { RC_MAP_YAW: 6, RC_MAP_KILL_SW: 7, RCMAP_YAW: 6, RC2_OPTION: 31 };
  const only = (channel) =>
    override(...[1, 2, 3, 4, 5, 6, 7, 8].map((each) => (each === channel ? 1900 : NONE)));
  expect([6, 4, 2].map((channel) => answers(only(channel), { parameters }))).toEqual([
    [OK, OK],
    [SWITCH, SWITCH],
    [OK, SWITCH],
  ]);
});

it('lets the config admit a command that no list has', () => {
  const classify = { messages: {}, commands: { 31010: 'motion' } };
  expect(answers(message(76, { command: 31010 }, classify))).toEqual([OK, OK]);
});

it('keeps from each firmware the ids that it was not built with, and from an unknown one both', () => {
  const parsed = (name, id) => allowListsFor(name).every((list) => isParsed(list, message(id)));
  const table = ['px4', 'ardupilot', undefined].map((name) => [186, 390, 253].map((id) => parsed(name, id)));
  expect(table).toEqual([
    [false, true, true],
    [true, false, true],
    [false, false, true],
  ]);
});

it('passes an id that the firmware may lack only if its last byte starts no frame', () => {
  const classify = { messages: { 385: 'payload' }, commands: { 31010: 'payload' } };
  const [px4] = allowListsFor('px4');
  const judged = (id, fields) =>
    Array.from({ length: 2048 }, (_, at) => message(id, fields(at >> 8), classify, at & 0xff)).filter(
      (request) => !isParsed(px4, request),
    );
  for (const kept of [judged(385, (n) => ({ payloadType: n })), judged(277, (n) => ({ timeBootMs: n }))])
    expect([...new Set(kept.map(({ frame }) => frame.bytes.at(-1)))]).toEqual([0xfd]);
  expect(judged(76, (n) => ({ command: 31010, _param1: n }))).toEqual([]);
  expect(judged(253, (n) => ({ severity: n }))).toEqual([]);
});

it.each([
  [[0xfd, 1, ...Array(13).fill(1)], false],
  [[1, 0xfd, ...Array(13).fill(1)], true],
  [[1, 0xfe, ...Array(13).fill(1)], false],
  [[1, 1, 0xfe, ...Array(12).fill(1)], true],
  [[1, 1, ...Array(12).fill(1), 0xfd], true],
])('looks for the start of a frame in a signature too: %j', (trailer, expected) => {
  expect(couldDerail({ signed: true, bytes: Uint8Array.of(0xfd, ...trailer) })).toBe(expected);
});

const [NEEDED, MUCH] = ['guard_needs_the_stream', 'too_much_telemetry'];

it.each([
  ['no heartbeat', command(511, 0, -1), NEEDED],
  ['a slow heartbeat', command(511, 0, 1e6 + 1), NEEDED],
  ['the usual heartbeat', command(511, 0, 1e6), 'pass'],
  ['the default heartbeat', command(511, 0, 0), 'pass'],
  ["less than the guard's rate", command(511, 30, 1e6), 'answer'],
  ["a default that may be less than the guard's rate", command(511, 30, 0), 'answer'],
  ["the guard's rate", command(511, 30, 1e5), 'pass'],
  ["the end of a stream that is not the guard's", command(511, 74, -1), 'pass'],
  ['250 Hz', command(511, 30, 4000), 'pass'],
  ['more than 250 Hz', command(511, 30, 3999), MUCH],
  ['a large message, beside what was asked before', command(511, 331, 10_000), MUCH],
  ['what was asked before, again', command(511, 105, 4000), 'pass'],
  ["DroneKit's streams", message(66, { reqMessageRate: 4, startStop: 1 }), 'pass'],
  ['all streams at 100 Hz', message(66, { reqMessageRate: 100, startStop: 1 }), 'pass'],
  ['all streams at 101 Hz', message(66, { reqMessageRate: 101, startStop: 1 }), MUCH],
  ['one legacy stream at 250 Hz', message(66, { reqStreamId: 1, reqMessageRate: 250, startStop: 1 }), 'pass'],
  ['all streams at 1 kHz', message(66, { reqMessageRate: 1000, startStop: 1 }), MUCH],
])('judges a request for %s', (_name, request, expected) => {
  const facts = { neededHz: new Map([[30, 10]]), asked: { 105: { hz: 250 } }, mayInterrupt: true };
  expect(judgeRate(request, facts)).toBe(expected);
});

it("refuses a legacy request once too many have interrupted the guard's streams", () => {
  expect(judgeRate(message(66), { mayInterrupt: false })).toBe(NEEDED);
});
