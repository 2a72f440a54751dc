// The agent's process. It sends each stream of setpoints that it is asked for, and answers with their count.
import { common } from '../../src/kernel/mavlink/dialect.js';
import { sealFrame } from '../../src/kernel/mavlink/frame.js';
import { circlingSetpoint, LOOPBACK, openSocket, STAMP_OFFSET, stampUs, type Stream } from './wire.js';

/** Faster streams go out in bursts, at this rate. */
const MAX_WAKES_HZ = 2000;

const socket = await openSocket();
const sleeper = new Int32Array(new SharedArrayBuffer(4));

process.on('message', ({ ports, hz, seconds }: Stream) => {
  const wakesHz = Math.min(hz, MAX_WAKES_HZ);
  const startMs = performance.now();
  let sent = 0;
  for (let wake = 1; wake <= wakesHz * seconds; wake++) {
    // A steady period would meet the guard's cycle either every time or never.
    const dueMs = startMs + ((wake + 0.4 * Math.random()) * 1e3) / wakesHz;
    Atomics.wait(sleeper, 0, 0, dueMs - performance.now());
    const frame = circlingSetpoint(performance.now() / 1e3);
    frame.writeUInt32LE(stampUs(), STAMP_OFFSET);
    sealFrame(frame, common.SetPositionTargetLocalNed.MAGIC_NUMBER);
    for (; sent < (wake * hz) / wakesHz; sent++) for (const port of ports) socket.send(frame, port, LOOPBACK);
  }
  process.send?.(sent);
});
process.on('disconnect', () => socket.close());
process.send?.('ready');
