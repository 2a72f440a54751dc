import { describe, expect, it } from 'vitest';
import { encode } from '../../../src/kernel/mavlink/codec.js';
import { MESSAGES } from '../../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { requestIn } from '../../../src/kernel/mavlink/request.js';

const HEADER = { version: 2, sequence: 0, systemId: 1, componentId: 191 };
const classOf = (id, fields = {}, classify = {}) =>
  requestIn(parseFrame(encode(MESSAGES.get(id), fields, HEADER)), { messages: {}, commands: {}, ...classify })
    .class;
const commandClass = (command, fields, classify) => classOf(76, { command, ...fields }, classify);

// By number, from what the firmwares' receivers handle, so that a slip in the table of names shows.
const EXPECTED = {
  read: [
    [0, 4, 20, 21, 40, 43, 47, 51, 111, 117, 119, 122, 135, 161, 176, 183, 251, 252, 253, 259, 412, 12901],
    [401, 410, 510, 512, 519, 520, 525, 528, 42428],
  ],
  feed: [[100, 101, 102, 103, 104, 106, 113, 123, 132, 138, 232, 233, 246, 330, 331, 11011, 11037], [43004]],
  payload: [
    [155, 186, 258, 282, 287, 288, 400],
    [202, 203, 206, 214, 531, 532, 1000, 1001, 2000, 2001, 2003, 2500, 2501],
  ],
  stream_rate: [[66], [511]],
  motion: [
    [11, 33, 41, 69, 70, 82, 84, 86, 134, 144, 147, 149, 354],
    [
      17, 22, 23, 32, 34, 35, 80, 84, 115, 176, 178, 181, 183, 184, 186, 187, 188, 189, 191, 192, 193, 195,
      196, 197, 198, 201, 205, 209, 224, 262, 300, 310, 601, 3000, 42001, 42002, 42003, 42007, 43003,
    ],
  ],
  land: [[], [21, 85]],
  return: [[], [20]],
  mission_upload: [[38, 39, 44, 45, 73], []],
  configuration: [
    [23, 48, 50, 121, 160, 175, 11033],
    [179, 207, 212, 241, 245, 246, 311, 500, 526, 611, 5300, 42006, 42424, 42429, 42650],
  ],
  never: [
    [30, 107, 109, 114, 115, 126, 166, 172, 256, 385, 386, 387, 388, 420, 11000, 11002, 11004],
    [185, 208, 218, 420, 2600, 31010, 32000, 42700, 42701, 65000],
  ],
};

describe('the class of a frame', () => {
  it.each(Object.keys(EXPECTED))('is %s for what the autopilots treat so', (expected) => {
    const [messages, commands] = EXPECTED[expected];
    expect(messages.filter((id) => classOf(id) !== expected)).toEqual([]);
    expect(commands.filter((id) => commandClass(id) !== expected)).toEqual([]);
    expect(commands.filter((command) => classOf(75, { command }) !== expected)).toEqual([]);
  });

  it('tells arming from disarming, and takes nothing in between', () => {
    const classes = [1, 0, 0.5, 2, NaN].map((_param1) => commandClass(400, { _param1 }));
    expect(classes).toEqual(['motion', 'disarm', 'never', 'never', 'never']);
  });

  it.each([39, 73])('tells a goto, a fence and a mission apart in message %i', (id) => {
    const classes = [{ current: 2 }, { current: 3 }, { missionType: 1 }, { current: 1 }].map((fields) =>
      classOf(id, fields),
    );
    expect(classes).toEqual(['motion', 'motion', 'configuration', 'mission_upload']);
  });

  it('lets FTP read and answer, but not write', () => {
    const reading = Array.from({ length: 256 }, (_, opcode) => opcode).filter(
      (opcode) => classOf(110, { payload: [0, 0, 0, opcode] }) === 'read',
    );
    expect(reading).toEqual([0, 1, 2, 3, 4, 5, 14, 15, 128, 129]);
  });

  it('can be set by the config for what is never allowed, and tightened, but not loosened', () => {
    const classify = {
      messages: { 84: 'read', 102: 'never', 126: 'configuration' },
      commands: { 31010: 'payload' },
    };
    expect([84, 102, 126].map((id) => classOf(id, {}, classify))).toEqual([
      'motion',
      'never',
      'configuration',
    ]);
    expect(commandClass(31010, {}, classify)).toBe('payload');
  });
});
