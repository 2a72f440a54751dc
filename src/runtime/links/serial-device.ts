// serialport's binding configures and locks the port, but its stream is not used: that one waits on the
// thread pool, misses an unplugged device, queues without limit, and sends old writes after reopening.
import { closeSync, constants, open, writeSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { isatty, ReadStream } from 'node:tty';
import { promisify } from 'node:util';
import { errorCode, errorText } from '../../record/error-text.js';
import type { SerialEndpoint } from './url.js';

export interface SerialDevice {
  input: ReadStream;
  /** Null for an autopilot's own USB port, which ignores the baud rate. */
  bytesPerS: number | null;
  /** Never blocks: it returns how many bytes the port took, or throws EAGAIN. */
  writeSome: (bytes: Uint8Array) => number;
  /** Empties the driver's buffers. */
  discard: () => void;
  close(): Promise<void>;
}

/** As Linux and macOS name it. */
const USB_MODEM = /\/(ttyACM|(cu|tty)\.usbmodem)[^/]*$/;
const NOT_SERIAL = 'it is not a serial device';
/** With its start and stop bits. */
const BITS_PER_BYTE = 10;

/** @throws Error, whose message names the device and the cause. */
export async function openSerialDevice(endpoint: SerialEndpoint): Promise<SerialDevice> {
  try {
    return await openAndConfigure(endpoint);
  } catch (error) {
    throw new Error(`cannot open ${endpoint.path}: ${explain(error)}`, { cause: error });
  }
}

async function openAndConfigure({ path, baudRate, flowControl }: SerialEndpoint): Promise<SerialDevice> {
  if (!(await stat(path)).isCharacterDevice()) throw new Error(NOT_SERIAL);
  // Loaded only here, so that a native addon is no condition for running over a network.
  const { SerialPort } = await import('serialport');

  const bytesPerS = USB_MODEM.test(await realpath(path)) ? null : baudRate / BITS_PER_BYTE;
  const readFd = await promisify(open)(path, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
  let port: Awaited<ReturnType<typeof SerialPort.binding.open>> | undefined;
  try {
    if (!isatty(readFd)) throw new Error(NOT_SERIAL);
    port = await SerialPort.binding.open({ path, baudRate, rtscts: flowControl });
    return { bytesPerS, ...asDevice(port, readStreamOwning(readFd)) };
  } catch (error) {
    closeSync(readFd);
    await port?.close();
    throw error;
  }
}

function asDevice(
  port: { fd: number | null; flush(): Promise<void>; close(): Promise<void> },
  input: ReadStream,
): Omit<SerialDevice, 'bytesPerS'> {
  return {
    input,
    writeSome: (bytes) => (port.fd === null ? 0 : writeSync(port.fd, bytes)),
    // A port that can't be flushed has gone away, and its buffers with it.
    discard: () => void port.flush().catch(() => undefined),
    async close() {
      // The last close of a UART waits for its output, so that one is the binding's, off this thread.
      input.destroy();
      // Closing a device that was unplugged may fail, and frees the descriptor all the same.
      await port.close().catch(() => undefined);
    },
  };
}

/** libuv opens a terminal again where it can, and then never closes the descriptor that it was given. */
function readStreamOwning(fd: number): ReadStream {
  const stream = new ReadStream(fd);
  if ((stream as unknown as { _handle: { fd: number } })._handle.fd !== fd) closeSync(fd);
  return stream;
}

function explain(error: unknown): string {
  const code = errorCode(error);
  const words = errorText(error);
  if (code === 'ENOENT') return 'no such device';
  if (code === 'EACCES') return 'permission denied; add this user to its group, usually dialout';
  // The binding's errors carry no code.
  if (code === 'EBUSY' || words.includes('Cannot lock port')) return 'another program is using it';
  return words.replace(/^Error:? /, '').replace(/\s+/g, ' ');
}
