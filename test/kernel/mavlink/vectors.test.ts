import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { decode, encode } from '../../../src/kernel/mavlink/codec.js';
import { MESSAGES } from '../../../src/kernel/mavlink/dialect.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { Splitter } from '../../../src/kernel/mavlink/splitter.js';

const corpus = process.env.BAUDGUARD_CORPUS;
const vectors = corpus ? JSON.parse(readFileSync(`${corpus}/facts/frames.json`, 'utf8')).vectors : [];
const hex = (bytes) => Buffer.from(bytes).toString('hex');

/** The vectors spell 64-bit integers and the floats that JSON lacks as strings. */
function valueOf(field, spelt) {
  if (Array.isArray(spelt)) return spelt.map((item) => valueOf(field, item));
  if (field.type === 'char[]') return spelt;
  return field.type.includes('int64') ? BigInt(spelt) : Number(spelt);
}

function fieldsOf(frame) {
  const named = MESSAGES.get(frame.msgid).FIELDS.filter((field) => field.source in frame.fields);
  expect(named).toHaveLength(Object.keys(frame.fields).length);
  return Object.fromEntries(named.map((field) => [field.name, valueOf(field, frame.fields[field.source])]));
}

function split(chunks) {
  const splitter = new Splitter();
  const frames = chunks.flatMap((chunk) => splitter.push(chunk));
  const known = (bytes) => MESSAGES.has(parseFrame(bytes).messageId);
  return {
    frames: frames.filter(known).map(hex),
    unknown: frames.filter((bytes) => !known(bytes)).map(hex),
    pendingBytes: splitter.pendingBytes,
  };
}

describe.skipIf(!corpus)('the reference vectors', () => {
  it('number 45', () => expect(vectors).toHaveLength(45));

  it.each(vectors)('$name splits alike whole, byte by byte, and cut at every byte', (vector) => {
    const bytes = Buffer.from(vector.hex, 'hex');
    const expected = {
      frames: vector.expect.frames.map((frame) => frame.hex),
      unknown: (vector.expect.unknown ?? []).map((frame) => frame.hex),
      pendingBytes: vector.expect.pendingBytes ?? 0,
    };
    expect(split(Array.from(bytes, (byte) => Uint8Array.of(byte)))).toEqual(expected);
    for (let cut = 0; cut <= bytes.length; cut++) {
      expect(split([bytes.subarray(0, cut), bytes.subarray(cut)])).toEqual(expected);
    }
  });

  it.each(vectors)('$name decodes to its fields, and encodes back where it can', (vector) => {
    for (const expected of vector.expect.frames) {
      const frame = parseFrame(Buffer.from(expected.hex, 'hex'));
      const message = MESSAGES.get(expected.msgid);
      expect(frame).toMatchObject({
        version: expected.version,
        sequence: expected.seq,
        systemId: expected.sysid,
        componentId: expected.compid,
        messageId: expected.msgid,
        signed: 'signature' in expected,
      });
      expect(decode(message, frame)).toMatchObject(fieldsOf(expected));
      if (vector.encodes) expect(hex(encode(message, fieldsOf(expected), frame))).toBe(expected.hex);
    }
  });
});
