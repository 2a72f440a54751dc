// What the two ends of the benchmark agree on.
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { encode } from '../../src/kernel/mavlink/codec.js';
import { common } from '../../src/kernel/mavlink/dialect.js';

const VELOCITY_ONLY = 0x0dc7;
export const LOOPBACK = '127.0.0.1';
export const AGENT_COMPONENT = 191;
/** Of `time_boot_ms` in a setpoint's frame. */
export const STAMP_OFFSET = 10;

/** Every process on the machine reads the same clock. It wraps as a setpoint's `time_boot_ms` does. */
export const stampUs = (): number => Number((process.hrtime.bigint() / 1000n) & 0xffff_ffffn);

/** A socket on a free port, which sends at once and not a tick later. */
export async function openSocket(): Promise<Socket> {
  const socket = createSocket({
    type: 'udp4',
    recvBufferSize: 1 << 22,
    lookup: (host, _options, done) => done(null, host, 4),
  });
  const listening = once(socket, 'listening');
  socket.bind(0, LOOPBACK);
  await listening;
  return socket;
}

export interface Stream {
  ports: number[];
  hz: number;
  seconds: number;
}

/** Circles at 2 m/s, so that each setpoint is projected through its stopping distance. */
export function circlingSetpoint(timeS: number): Buffer {
  const angleRad = timeS / 4;
  const fields = {
    targetSystem: 1,
    targetComponent: 1,
    coordinateFrame: common.MavFrame.LOCAL_NED,
    typeMask: VELOCITY_ONLY,
    vx: 2 * Math.cos(angleRad),
    vy: 2 * Math.sin(angleRad),
  };
  const header = { version: 2, sequence: 0, systemId: 1, componentId: AGENT_COMPONENT } as const;
  return Buffer.from(encode(common.SetPositionTargetLocalNed, fields, header));
}
