import { readFileSync } from 'node:fs';
import { common } from 'node-mavlink';
import { describe, expect, test } from 'vitest';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { SigningClock } from '../../../src/runtime/signing/clock.js';
import { SigningEdge } from '../../../src/runtime/signing/edge.js';
import { sign, stampOf } from '../../../src/runtime/signing/signature.js';
import { MAX_STREAMS } from '../../../src/runtime/signing/stream-table.js';
import {
  attitude,
  clientHeartbeat,
  commandLong,
  encode,
  GROUND_STATION,
  Inbox,
  SCRIPT,
  setpoint,
  vehicleHeartbeat,
} from '../links/frames.js';

const KEY = Buffer.alloc(32, 9);
const GUARD = { systemId: 1, componentId: 194 };
const [SECOND, YEAR] = [1e5, 365 * 86_400 * 1e5];
const NOW = 11 * YEAR;
const LAND = commandLong(common.MavCmd.NAV_LAND, 0, SCRIPT);
const at = (timestamp: number, bytes: Uint8Array, key = KEY) => sign(key, bytes, { linkId: 0, timestamp });
const timestampOf = (bytes: Uint8Array) => stampOf(KEY, parseFrame(bytes))?.timestamp;

function newEdge(verify: string[] = []) {
  const time = { ms: 0 };
  const dropped: string[] = [];
  const edge = new SigningEdge({
    secret: KEY,
    links: (['autopilot', 'agent', 'operator'] as const).map((role) => ({ id: role, role })),
    verify,
    linkId: 194,
    onDropped: (_link, doubt) => dropped.push(doubt),
    clock: new SigningClock(() => time.ms),
  });
  return { edge, time, dropped, own: (link = 'autopilot') => edge.outgoing(link, setpoint(1, GUARD), true) };
}

const corpus = process.env.BAUDGUARD_CORPUS;
describe.skipIf(!corpus)("pymavlink's signed vectors", () => {
  test('verify as it says, and are signed again to the same bytes', () => {
    const { vectors, signingKeyHex } = JSON.parse(readFileSync(`${corpus}/facts/frames.json`, 'utf8'));
    const key = Buffer.from(signingKeyHex, 'hex');
    const frames = vectors.flatMap((vector) => vector.expect.frames).filter((frame) => frame.signature);
    expect(frames).toHaveLength(3);
    for (const { hex, signature } of frames) {
      const { valid, ...stamp } = signature;
      const bytes = Buffer.from(hex, 'hex');
      expect(stampOf(key, parseFrame(bytes))).toEqual(valid ? stamp : undefined);
      const bare = Buffer.from(bytes.subarray(0, -13)).fill(0, 2, 3);
      expect(bytes.equals(sign(key, bare, stamp))).toBe(valid);
    }
  });
});

describe("the guard's own frames", () => {
  test('carry a signature that node-mavlink accepts', () => {
    const inbox = new Inbox();
    inbox.add(Buffer.from(newEdge().own()));
    expect(inbox.packets.map((packet) => packet.signature?.matches(KEY))).toEqual([true]);
  });

  test.each([0.001, 11, 60])("take their time from the autopilot's, at %s years", (years) => {
    const { edge, time, own } = newEdge();
    const start = Math.round(years * YEAR);
    edge.admits('autopilot', at(start, vehicleHeartbeat()));
    expect([own(), own()].map(timestampOf)).toEqual([start + 1, start + 2]);
    time.ms += 90_000;
    expect(timestampOf(own())).toBe(start + 1 + 90 * SECOND);
  });

  test('take no time from a forged frame, and never go back', () => {
    const { edge, own } = newEdge();
    edge.admits('autopilot', at(NOW, vehicleHeartbeat()));
    edge.admits('autopilot', at(NOW + YEAR, attitude(1), Buffer.alloc(32, 1)));
    edge.admits('autopilot', at(NOW - YEAR, attitude(2)));
    expect(timestampOf(own())).toBe(NOW + 1);
  });

  test('are signed toward a client only while a key holder spoke last on its link', () => {
    const { edge, own } = newEdge();
    expect(timestampOf(own('agent'))).toBeUndefined();
    edge.admits('agent', at(NOW, clientHeartbeat()));
    expect(timestampOf(own('agent'))).toBeGreaterThan(NOW);
    edge.admits('agent', LAND);
    expect(timestampOf(own('agent'))).toBeUndefined();
  });

  test('cannot be played back to it', () => {
    const { edge, own } = newEdge(['operator']);
    expect(edge.admits('operator', own())).toBe(false);
  });
});

describe('a stranger', () => {
  test("never has a frame signed, even under the guard's ids", () => {
    const forged = setpoint(1, GUARD);
    expect(newEdge().edge.outgoing('autopilot', forged, false)).toBe(forged);
  });

  test.each([
    ['agent', 'Land', LAND],
    ['agent', 'a setpoint', setpoint(1, SCRIPT)],
    ['agent', 'a stream rate', commandLong(common.MavCmd.SET_MESSAGE_INTERVAL, 30, SCRIPT)],
    ['operator', 'a kill', commandLong(common.MavCmd.DO_FLIGHTTERMINATION, 1, GROUND_STATION)],
  ])('on the %s link cannot send %s once the autopilot signs', (link, _what, frame) => {
    const { edge, dropped } = newEdge();
    edge.admits('autopilot', vehicleHeartbeat());
    edge.admits('autopilot', at(NOW, clientHeartbeat(0, GROUND_STATION)));
    expect(edge.admits(link, frame)).toBe(true);
    edge.admits('autopilot', at(NOW, vehicleHeartbeat()));
    const tries = [frame, at(NOW, frame, Buffer.alloc(32, 1)), at(NOW, frame), at(NOW, frame)];
    expect(tries.map((bytes) => edge.admits(link, bytes))).toEqual([false, false, true, false]);
    expect(dropped).toEqual(['unsigned', 'bad_signature', 'replayed']);
    expect(edge.admits(link, clientHeartbeat())).toBe(true);
  });
});

describe('a verified link', () => {
  test("drops every unsigned frame but a radio's status, and leaves other links alone", () => {
    const { edge } = newEdge(['autopilot']);
    expect(edge.admits('autopilot', vehicleHeartbeat())).toBe(false);
    expect(edge.admits('autopilot', encode(new common.RadioStatus(), SCRIPT))).toBe(true);
    expect(edge.admits('agent', clientHeartbeat())).toBe(true);
  });

  test("refuses an agent's frame replayed as an operator's", () => {
    const { edge } = newEdge(['operator']);
    edge.admits('agent', at(NOW, LAND));
    expect(edge.admits('operator', at(NOW, LAND))).toBe(false);
  });

  test('refuses a recording of an earlier flight, even one that began before the autopilot spoke', () => {
    const { edge, dropped } = newEdge(['operator']);
    edge.admits('operator', at(NOW - 600 * SECOND, clientHeartbeat()));
    edge.admits('autopilot', at(NOW, vehicleHeartbeat()));
    edge.admits('operator', at(NOW - 599 * SECOND, LAND));
    expect(dropped).toEqual(['too_old']);
  });

  test('remembers a bounded number of senders, and makes room only where no replay gets in', () => {
    const { edge, time, dropped } = newEdge(['agent']);
    const from = (systemId: number, timestamp: number) =>
      edge.admits('agent', at(timestamp, clientHeartbeat(0, { systemId, componentId: 1 })));
    for (let systemId = 0; systemId <= MAX_STREAMS; systemId++) from(systemId, NOW);
    time.ms += 61_000;
    expect(from(MAX_STREAMS, NOW + 61 * SECOND)).toBe(true);
    from(0, NOW);
    expect(dropped).toEqual(['too_many_senders', 'too_old']);
  });
});
