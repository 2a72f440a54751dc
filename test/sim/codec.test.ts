import { common, MavLinkProtocolV2 } from 'node-mavlink';
import { describe, expect, it } from 'vitest';
import { Splitter } from '../../src/kernel/mavlink/splitter.js';
import { build, FrameReader, FrameWriter } from '../../src/sim/protocol/codec.js';

const writer = new FrameWriter({ systemId: 1, componentId: 1 });

describe("the simulator's codec", () => {
  it('keeps one byte of an all-zero payload, in a frame that the guard accepts', () => {
    const frame = writer.encode(build(common.MissionItemReached, { seq: 0 }));
    expect(frame[1]).toBe(1);
    expect(new Splitter().push(frame)).toHaveLength(1);
  });

  it('writes and reads every common message as node-mavlink does', () => {
    for (const kind of Object.values(common.REGISTRY)) {
      const fields = Object.fromEntries(
        kind.FIELDS.map(({ name, type, length }, index) => {
          const one = type.includes('int64') ? BigInt(index + 1) : index + 1;
          return [name, type === 'char[]' ? 'ab' : length > 0 ? new Array(length).fill(one) : one];
        }),
      );
      const frame = new FrameWriter({ systemId: 1, componentId: 2 }).encode(build(kind, fields));
      const theirs = new MavLinkProtocolV2(1, 2).serialize(Object.assign(new kind(), fields), 0);
      expect(Buffer.from(frame).toString('hex'), kind.MSG_NAME).toBe(theirs.toString('hex'));
      expect({ ...new FrameReader().push(frame)[0].message }).toEqual(fields);
    }
  });

  it('saturates an integer that does not fit', () => {
    const [received] = new FrameReader().push(writer.encode(build(common.GlobalPositionInt, { vx: 1e6 })));
    expect(received?.message).toMatchObject({ vx: 32767 });
  });

  it('loses no frame behind a stray start byte or a damaged frame', () => {
    const frames = [1, 2, 3].map((seq) => writer.encode(build(common.MissionItemReached, { seq })));
    const damaged = Uint8Array.from(frames[0]!);
    damaged[10] = 9;
    expect(new FrameReader().push(Buffer.concat([Uint8Array.of(0xfd), damaged, ...frames]))).toHaveLength(3);
  });
});
