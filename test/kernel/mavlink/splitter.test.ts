import fc from 'fast-check';
import { common, MavLinkProtocolV1, MavLinkProtocolV2, minimal } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { decode } from '../../../src/kernel/mavlink/codec.js';
import { MESSAGES } from '../../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { blankSecrets } from '../../../src/kernel/mavlink/secrets.js';
import { Splitter } from '../../../src/kernel/mavlink/splitter.js';
import { build } from '../../../src/sim/protocol/codec.js';

const [v1, v2] = [new MavLinkProtocolV1(1, 1), new MavLinkProtocolV2(1, 1)];
const heartbeat = (sequence, protocol = v2) =>
  protocol.serialize(build(minimal.Heartbeat, { type: 2 }), sequence);
const hex = (frames) => frames.map((bytes) => Buffer.from(bytes).toString('hex'));

function atEveryCut(parts, check) {
  const bytes = Buffer.concat(parts);
  for (let cut = 0; cut <= bytes.length; cut++) {
    const splitter = new Splitter();
    check(hex([...splitter.push(bytes.subarray(0, cut)), ...splitter.push(bytes.subarray(cut))]));
  }
}

describe('the splitter', () => {
  it('loses none of 100 heartbeats after a false start', () => {
    const beats = Array.from({ length: 100 }, (_, sequence) => heartbeat(sequence));
    atEveryCut([Buffer.of(0xfd, 0xff, 0), ...beats], (frames) =>
      expect(frames.join()).toBe(hex(beats).join()),
    );
  });

  it('gives a frame of unknown id whose checksum ends in a start byte, and the frame after it', () => {
    const unknown = Buffer.of(0xfd, 1, 0, 0, 0, 1, 1, 0x40, 0xe2, 0x01, 7, 0x12, 0xfd);
    const attitude = v2.serialize(build(common.Attitude, { yaw: 1 }), 0);
    atEveryCut([unknown, attitude], (frames) => expect(frames).toEqual(hex([unknown, attitude])));
  });

  it('finds every frame among any garbage, and accounts for every byte', () => {
    const noise = fc.array(fc.oneof(fc.constantFrom(0xfd, 0xfe, 0), fc.nat(255)), { maxLength: 60 });
    const property = fc.property(fc.array(fc.tuple(noise, fc.boolean()), { maxLength: 20 }), (parts) => {
      const sent = parts.map(([, old], sequence) => heartbeat(sequence, old ? v1 : v2));
      const splitter = new Splitter();
      const found = parts.flatMap(([garbage], index) =>
        splitter.push(Buffer.concat([Buffer.from(garbage), sent[index]])),
      );
      found.push(...splitter.flush());
      expect(hex(found.filter((bytes) => MESSAGES.has(parseFrame(bytes).messageId)))).toEqual(hex(sent));
      expect(splitter.counts.garbageBytes + Buffer.concat(found).length).toBe(splitter.counts.bytes);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it.each([0x41, 0xfd, 0xfe])('keeps no more than two frames of an endless run of %i', (byte) => {
    const splitter = new Splitter();
    for (let chunk = 0; chunk < 200; chunk++) splitter.push(Buffer.alloc(1000, byte));
    expect(splitter.pendingBytes).toBeLessThanOrEqual(560);
    expect(splitter.counts.frames).toBe(0);
  });

  it('gives frames that outlive a reused read buffer', () => {
    const buffer = heartbeat(0);
    const [frame] = new Splitter().push(buffer);
    buffer.fill(0);
    expect(hex([frame])).toEqual(hex([heartbeat(0)]));
  });
});

it('blanks a signing key and a signature, and leaves a frame that still checks', () => {
  const signing = new MavLinkProtocolV2(1, 1, MavLinkProtocolV2.IFLAG_SIGNED);
  const setup = build(common.SetupSigning, {
    targetSystem: 7,
    initialTimestamp: 1n,
    secretKey: Array(32).fill(9),
  });
  const sent = signing.sign(signing.serialize(setup, 0), 1, Buffer.alloc(32, 1));
  const [blanked] = new Splitter().push(blankSecrets(sent));
  expect(decode(MESSAGES.get(256), parseFrame(blanked))).toMatchObject({
    targetSystem: 7,
    secretKey: Array(32).fill(0),
  });
  expect([...blanked.subarray(-6)]).toEqual([0, 0, 0, 0, 0, 0]);
  expect(sent.includes(Buffer.alloc(32, 9))).toBe(true);
});
