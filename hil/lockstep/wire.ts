import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import type { MavLinkData } from 'node-mavlink';
import { FrameWriter } from '../../src/sim/protocol/codec.js';
import { BOOT_TIMEOUT_S } from '../firmware/firmware.js';
import type { Address } from '../mavlink/messages.js';
import { LOOPBACK } from '../mavlink/peer.js';
import { VEHICLE } from './aircraft.js';

/** Returns the function that makes this sender's frames, with the vehicle as the target of any that has one. */
export function framesFrom({ system, component }: Address): (message: MavLinkData) => Uint8Array {
  const writer = new FrameWriter({ systemId: system, componentId: component });
  const target = { targetSystem: VEHICLE.system, targetComponent: VEHICLE.component };
  return (message) => writer.encode('targetSystem' in message ? Object.assign(message, target) : message);
}

/** Resolves to the first connection to a TCP port. */
export async function accept(port: number): Promise<Socket> {
  const server = createServer({ noDelay: true }).listen(port, LOOPBACK);
  try {
    const signal = AbortSignal.timeout(BOOT_TIMEOUT_S * 1000);
    const [socket] = (await once(server, 'connection', { signal })) as [Socket];
    // Ending the firmware resets the connection, and its own end is reported by its process.
    return socket.on('error', () => socket.destroy());
  } finally {
    server.close();
  }
}
