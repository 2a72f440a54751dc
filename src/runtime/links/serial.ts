import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../schema/usage-error.js';
import { openSerialDevice, type SerialDevice } from './serial-device.js';
import { SerialWriter } from './serial-writer.js';
import { errorText } from '../../record/error-text.js';
import { RECONNECT_DELAY_MS, type Transport, type TransportEvents } from './transport.js';
import type { SerialEndpoint } from './url.js';

/** The device must open now. If it goes away later, it is opened again when it is back. */
export async function openSerial(endpoint: SerialEndpoint, events: TransportEvents): Promise<Transport> {
  const first = await openSerialDevice(endpoint).catch((error: unknown) => {
    throw new UsageError(errorText(error));
  });
  const closing = new AbortController();

  async function keepOpen(): Promise<void> {
    let device: SerialDevice | undefined = first;
    while (device) {
      await serve(device, endpoint, events);
      await device.close();
      device = await reopen(endpoint, events, closing.signal);
    }
  }
  const finished = keepOpen();

  return {
    close() {
      closing.abort();
      return finished;
    },
  };
}

/** Resolves when the device is lost, or when the link closes the connection. */
function serve(device: SerialDevice, endpoint: SerialEndpoint, events: TransportEvents): Promise<void> {
  return new Promise((resolve) => {
    const lose = (error: unknown) => inlet?.end(errorText(error));
    const writer = new SerialWriter({
      writeSome: device.writeSome,
      bytesPerS: device.bytesPerS ?? Infinity,
      onDropped: () => events.dropped(`${endpoint.path} cannot keep up at ${endpoint.baudRate} baud`),
      // Ending a connection can deliver frames, which must not happen in the middle of a send.
      onError: (error) => queueMicrotask(() => lose(error)),
    });
    const inlet = events.connected({
      name: endpoint.path,
      write: (frame, origin) => writer.write(frame, origin),
      buffer: { isFull: () => writer.isBlocked, discard: device.discard },
      close() {
        writer.close();
        resolve();
      },
    });
    if (!inlet) resolve();
    device.input.on('data', (chunk) => inlet?.receive(chunk));
    device.input.on('end', () => inlet?.end('the device went away'));
    device.input.on('error', lose);
  });
}

async function reopen(
  endpoint: SerialEndpoint,
  events: TransportEvents,
  signal: AbortSignal,
): Promise<SerialDevice | undefined> {
  for (;;) {
    try {
      await sleep(RECONNECT_DELAY_MS, undefined, { signal });
      return await openSerialDevice(endpoint);
    } catch (error) {
      if (signal.aborted) return undefined;
      events.unreachable(`${errorText(error)}; trying again`);
    }
  }
}
