// The gate's classes and the verifier's rights are written apart. Here they meet.
import { expect, it } from 'vitest';
import { encode } from '../../src/kernel/mavlink/codec.js';
import { COMMANDS, common, MESSAGES } from '../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../src/kernel/mavlink/frame.js';
import { requestIn } from '../../src/kernel/mavlink/request.js';
import { nameOf, readPacket } from '../../src/verify/wire/packet.js';
import { rightOf, rightsUnder } from '../../src/verify/wire/rights.js';

const HEADER = { version: 2, sequence: 0, systemId: 1, componentId: 191 } as const;
const command = (id: number, fields = {}) => encode(common.CommandLong, { command: id, ...fields }, HEADER);
const message = (definition, fields = {}) => encode(definition, fields, HEADER);

const FRAMES = [
  ...[...MESSAGES.values()].map((definition) => message(definition)),
  ...[...COMMANDS.keys(), 60_000].map((id) => command(id)),
  command(400, { _param1: 1 }),
  message(common.CommandAck, { command: 3001 }),
  message(common.MissionItemInt, { current: 2 }),
  message(common.MissionCount, { missionType: 1 }),
  ...Array.from({ length: 17 }, (_, opcode) =>
    message(common.FileTransferProtocol, { payload: [0, 0, 0, opcode] }),
  ),
];

/** For each class of the gate's, the rights that allow all that it passes and, but for `never`, little more. */
const FITTING = {
  read: ['always'],
  feed: ['always'],
  payload: ['always'],
  stream_rate: ['always'],
  motion: ['as_motion'],
  land: ['as_motion'],
  return: ['as_motion'],
  disarm: ['on_the_ground'],
  mission_upload: ['disarmed_or_as_motion'],
  configuration: ['disarmed', 'disarmed_or_as_motion'],
};

it('gives each frame that the gate can pass the right that its class has', () => {
  const misfits = FRAMES.flatMap((bytes) => {
    const frameClass = requestIn(parseFrame(bytes), { messages: {}, commands: {} }).class;
    const packet = readPacket(0, bytes);
    const fits = frameClass === 'never' || FITTING[frameClass].includes(rightOf(packet));
    return fits ? [] : [`${nameOf(packet)}: ${frameClass}, but ${rightOf(packet)}`];
  });
  expect(misfits).toEqual([]);
});

it('lets a config admit or forbid an id, but not make a setpoint harmless', () => {
  const classify = { messages: { 385: 'payload', 0: 'never', 84: 'read' }, commands: { 60_000: 'motion' } };
  const rights = (bytes) => rightsUnder({ classify }, readPacket(0, bytes));
  expect(rights(message(common.Tunnel))).toContain('always');
  expect(rights(command(60_000))).toEqual(['never', 'as_motion']);
  expect(rights(message(MESSAGES.get(0)))).toEqual(['never']);
  expect(rights(message(common.SetPositionTargetLocalNed))).toEqual(['as_motion']);
});

it('gives no right to a frame with an unknown incompatibility flag', () => {
  expect(rightOf(readPacket(0, message(MESSAGES.get(0)).fill(2, 2, 3)))).toBe('never');
});
