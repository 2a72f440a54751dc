// Ways to spoil a file. A checksum stops most damage at the door, so some ways mend the checksum after.
import { MESSAGES } from '../../src/kernel/mavlink/dialect.js';
import { parseFrame, sealFrame } from '../../src/kernel/mavlink/frame.js';
import { candidateAt } from '../../src/kernel/mavlink/splitter.js';
import { CHANNELS } from '../../src/record/channels.js';
import type { LogMessage } from '../../src/record/message.js';
import { McapWriter } from '../../src/record/mcap-writer.js';
import type { Zstd } from '../../src/record/zstd.js';
import type { Dice } from '../dice.js';

/** Little-endian: zero, all ones, the limits of integers, NaN and infinity, and each format's start bytes. */
const ODD_BYTES =
  '0000000000000000 ffffffffffffffff ffff ffffff7f 00000080 0000c07f 0000807f ffff7f7f fd fe a39580'
    .split(' ')
    .map((hex) => Buffer.from(hex, 'hex'));

const ODD_VALUES = [
  null,
  true,
  0,
  -1,
  0.5,
  2 ** 53,
  1e308,
  -1e308,
  '',
  'constructor',
  '<b>\u001b=1',
  [],
  [[]],
  {},
];

function spoiltOnce(bytes: Buffer, dice: Dice): Buffer {
  // Half of the damage is near the start, where a format declares how to read the rest.
  const at = dice.below(dice.chance(0.5) ? bytes.length : Math.min(bytes.length, 4096));
  const length = 1 + dice.below(dice.pick([4, 64, 4096]));
  const from = dice.below(bytes.length);
  const splice = (removed: number, added: Uint8Array) =>
    Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
  const odd = dice.pick(ODD_BYTES);
  return dice.weighted<() => Buffer>([
    [6, () => splice(1, Uint8Array.of((bytes[at] ?? 0) ^ (1 << dice.below(8))))],
    [6, () => splice(odd.length, odd)],
    [
      2,
      () =>
        splice(
          length,
          Uint8Array.from({ length }, () => dice.below(256)),
        ),
    ],
    [2, () => splice(length, new Uint8Array(0))],
    [2, () => splice(0, bytes.subarray(from, from + length))],
    [1, () => splice(0, Buffer.alloc(length, odd))],
    [0.3, () => bytes.subarray(0, from)],
  ])();
}

/** Flips, overwrites, removes, repeats and cuts. */
export function withSpoiltBytes(bytes: Buffer, dice: Dice): Buffer {
  for (let left = dice.pick([1, 2, 8, 32]); left > 0; left--) bytes = spoiltOnce(bytes, dice);
  return bytes;
}

/** A frame with an odd value in its payload, and a checksum that fits. */
export function withOddPayload(frame: Uint8Array, dice: Dice): Uint8Array {
  const copy = Uint8Array.from(frame);
  const { payload, messageId } = parseFrame(copy);
  const at = 4 * dice.below(payload.length / 4);
  payload.set(dice.pick(ODD_BYTES).subarray(0, payload.length - at), at);
  sealFrame(copy, MESSAGES.get(messageId)?.MAGIC_NUMBER ?? 0);
  return copy;
}

export function withOddFrames(bytes: Buffer, dice: Dice): Buffer {
  const copy = Buffer.from(bytes);
  const share = dice.pick([0.002, 0.02, 0.3]);
  for (let start = 0; start < copy.length; start++) {
    const candidate = candidateAt(copy, start);
    if (candidate.kind !== 'checked') continue;
    if (dice.chance(share)) copy.set(withOddPayload(copy.subarray(start, candidate.end), dice), start);
    start = candidate.end - 1;
  }
  return copy;
}

function withOddValue(value: unknown, dice: Dice): unknown {
  if (typeof value !== 'object' || value === null || dice.chance(0.1)) return dice.pick(ODD_VALUES);
  const fields = value as Record<string, unknown>;
  const key = dice.pick(Object.keys(fields));
  fields[key] = dice.chance(0.1) ? undefined : withOddValue(fields[key], dice);
  return fields;
}

/** A well-formed MCAP file in which some messages are missing, repeated, misdated or hold an odd value. */
export function withOddMessages(messages: readonly LogMessage[], zstd: Zstd, dice: Dice): Buffer {
  const parts: Uint8Array[] = [];
  const writer = new McapWriter((bytes) => parts.push(bytes), CHANNELS, zstd);
  // One topic at a time, or the rare topics would never be hit.
  const victim = dice.pick([...new Set(messages.map(({ topic }) => topic))]);
  const share = dice.pick([1, 3, 30]) / messages.filter(({ topic }) => topic === victim).length;
  for (const { topic, timeNs, data } of messages) {
    const json = data.toString();
    const isSpoilt = topic === victim && dice.chance(share);
    const way = isSpoilt ? dice.pick(['odd', 'odd', 'odd', 'missing', 'repeated', 'misdated']) : 'whole';
    if (way === 'missing') continue;
    if (way === 'repeated') writer.add(topic, timeNs, json);
    const stampNs = way === 'misdated' ? dice.pick([0n, timeNs * 1000n, 2n ** 64n - 1n]) : timeNs;
    writer.add(topic, stampNs, way === 'odd' ? JSON.stringify(withOddValue(JSON.parse(json), dice)) : json);
    if (writer.pendingBytes > 1 << 16) writer.endChunk();
  }
  writer.end();
  return Buffer.concat(parts);
}
