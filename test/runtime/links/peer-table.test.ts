import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { MAX_PEERS, PeerTable } from '../../../src/runtime/links/peer-table.js';
import { StatusReporter, type LinkStatus } from '../../../src/runtime/links/status.js';
import { attitude, clientHeartbeat, noise, vehicleHeartbeat } from './frames.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function link(exclusive: boolean) {
  const heard: Buffer[] = [];
  const statuses: LinkStatus[] = [];
  const status = new StatusReporter((report) => statuses.push(report));
  const table = new PeerTable({ exclusive, status, onFrame: (frame) => heard.push(Buffer.from(frame)) });
  let peerCount = 0;

  function join(protocol: 'udp' | 'tcp' = 'udp') {
    const written: Uint8Array[] = [];
    const inlet = table.admit({
      name: `peer-${++peerCount}`,
      datagramHost: protocol === 'udp' ? '127.0.0.1' : undefined,
      write: (frame) => written.push(frame),
      close: () => undefined,
    });
    return {
      admitted: inlet !== undefined,
      say: (...chunks: Buffer[]) => chunks.forEach((chunk) => inlet?.receive(chunk)),
      leave: () => inlet?.end('gone'),
      isAnswered() {
        const probe = attitude(0);
        table.send(probe);
        return written.includes(probe);
      },
    };
  }
  return { heard, join, counts: status.counts, statuses, codes: () => statuses.map(({ code }) => code) };
}

describe('an agent or operator link', () => {
  test("keeps one peer's half frame apart from another's bytes", () => {
    const { join, heard } = link(false);
    const [first, second] = [join(), join()];
    first.say(attitude(1).subarray(0, 15));
    second.say(attitude(2));
    first.say(attitude(1).subarray(15));
    expect(heard).toEqual([attitude(2), attitude(1)]);
  });

  test('releases a frame held behind a false start once the bytes stop', () => {
    const { join, heard } = link(false);
    join().say(Buffer.from([0xfd, 0xff, 0, 0, 0, 1, 1, 0, 0, 0]), attitude(1));
    expect(heard).toEqual([]);
    vi.advanceTimersByTime(501);
    expect(heard).toEqual([attitude(1)]);
  });

  test('keeps half a frame whose rest has waited out a stall of our own', () => {
    const { join, heard } = link(false);
    const peer = join('tcp');
    peer.say(attitude(1).subarray(0, 12));
    // After a stall, Node runs its timers, then its reads, and then its immediates.
    vi.advanceTimersByTime(500);
    peer.say(attitude(1).subarray(12), attitude(2).subarray(0, 12));
    vi.advanceTimersByTime(1);
    peer.say(attitude(2).subarray(12));
    expect(heard).toEqual([attitude(1), attitude(2)]);
  });

  test('never cuts off a listener that spoke once', () => {
    const { join } = link(false);
    const listener = join();
    listener.say(clientHeartbeat());
    vi.advanceTimersByTime(1000);
    join().say(clientHeartbeat());
    vi.advanceTimersByTime(3_600_000);
    expect(listener.isAnswered()).toBe(true);
  });

  test('drops a peer whose heartbeat stopped only once its host is back on another port', () => {
    const { join } = link(false);
    const before = join();
    before.say(clientHeartbeat(0), clientHeartbeat(1), clientHeartbeat(2));
    vi.advanceTimersByTime(60_000);
    expect(before.isAnswered()).toBe(true);

    const after = join();
    vi.advanceTimersByTime(1000);
    expect([before.isAnswered(), after.isAnswered()]).toEqual([false, true]);
  });

  test('when full, refuses a newcomer until a peer is silent, and then drops the longest silent', () => {
    const { join, codes } = link(false);
    const peers = Array.from({ length: MAX_PEERS }, () => join());
    for (const peer of peers) peer.say(attitude(1));
    expect(join().admitted).toBe(false);
    expect(codes()).toContain('peer_refused');

    vi.advanceTimersByTime(1000);
    for (const peer of peers) if (peer !== peers[5]) peer.say(attitude(2));
    vi.advanceTimersByTime(5000);
    expect(join().admitted).toBe(true);
    expect(peers.filter((peer) => !peer.isAnswered())).toEqual([peers[5]]);
  });

  test('never drops a quiet TCP peer for a newcomer', () => {
    const { join } = link(false);
    for (let count = 0; count < MAX_PEERS; count++) join('tcp');
    vi.advanceTimersByTime(60_000);
    expect(join('tcp').admitted).toBe(false);
  });
});

describe.each(['udp', 'tcp'] as const)("the autopilot's link over %s", (protocol) => {
  test('neither hears nor answers a second sender while the autopilot is live', () => {
    const { join, heard, counts, codes } = link(true);
    const [autopilot, second] = [join(protocol), join(protocol)];
    for (let beat = 0; beat < 20; beat++) {
      autopilot.say(vehicleHeartbeat(beat));
      vi.advanceTimersByTime(1000);
      second.say(vehicleHeartbeat(100), attitude(1));
    }
    expect(heard).toEqual(Array.from({ length: 20 }, (_, beat) => vehicleHeartbeat(beat)));
    expect([autopilot.isAnswered(), second.isAnswered()]).toEqual([true, false]);
    expect(counts.ignoredFrames).toBe(40);
    expect(codes().filter((code) => code === 'peer_ignored')).toHaveLength(2);
  });

  test('lets a restarted autopilot follow a silent one, but nobody else', () => {
    const { join, heard } = link(true);
    const [before, script, after] = [join(protocol), join(protocol), join(protocol)];
    before.say(vehicleHeartbeat(1));
    vi.advanceTimersByTime(2000);
    script.say(clientHeartbeat(), attitude(1));
    after.say(vehicleHeartbeat(2));
    before.say(vehicleHeartbeat(3));
    expect(heard).toEqual([vehicleHeartbeat(1), vehicleHeartbeat(2)]);
    expect([before.isAnswered(), after.isAnswered()]).toEqual([false, true]);
  });

  test('hears the next autopilot at once when the last has closed its connection', () => {
    const { join, heard } = link(true);
    const before = join(protocol);
    before.say(vehicleHeartbeat(1));
    before.leave();
    join(protocol).say(attitude(1));
    expect(heard).toEqual([vehicleHeartbeat(1), attitude(1)]);
  });

  test('lets no stray script that spoke first keep the autopilot out', () => {
    const { join, heard } = link(true);
    const script = join(protocol);
    script.say(clientHeartbeat(1));
    join(protocol).say(vehicleHeartbeat());
    script.say(clientHeartbeat(2));
    expect(heard).toEqual([clientHeartbeat(1), vehicleHeartbeat()]);
  });

  test('lets no crowd push the autopilot out, or keep a restarted one from getting in', () => {
    const { join } = link(true);
    const autopilot = join(protocol);
    autopilot.say(vehicleHeartbeat());
    vi.advanceTimersByTime(5000);
    for (let count = 0; count < 3 * MAX_PEERS; count++) join(protocol).say(clientHeartbeat());
    expect(autopilot.isAnswered()).toBe(true);

    const restarted = join(protocol);
    restarted.say(vehicleHeartbeat());
    expect(restarted.isAnswered()).toBe(true);
  });
});

describe('the status', () => {
  test('follows a link from noise to frames to silence to its loss, saying each once', () => {
    const { join, codes, statuses } = link(false);
    const peer = join('tcp');
    peer.say(Buffer.from('login: '));
    vi.advanceTimersByTime(5000);
    expect(statuses.at(-1)?.message).toContain('bytes, no frames');
    peer.say(attitude(1), attitude(2));
    vi.advanceTimersByTime(5000);
    peer.leave();
    expect(codes()).toEqual(['connected', 'bytes_no_frames', 'receiving', 'garbage', 'silent', 'down']);
    expect(statuses.at(-1)?.counts).toMatchObject({ frames: 2, garbageBytes: 7 });
  });

  test('says "bytes, no frames" when frames turn into noise', () => {
    const { join, codes } = link(false);
    const peer = join();
    peer.say(attitude(1));
    for (let step = 0; step < 40; step++) {
      vi.advanceTimersByTime(100);
      peer.say(noise(50));
    }
    expect(codes().at(-1)).toBe('bytes_no_frames');
  });
});
