import { expect, test } from 'vitest';
import { parseLinkUrl } from '../../../src/runtime/links/url.js';
import { UsageError } from '../../../src/schema/usage-error.js';

test.each([
  ['udpin://127.0.0.1:14540', 'udp', true, '127.0.0.1', 14540],
  ['udpin:0.0.0.0:14550', 'udp', true, '0.0.0.0', 14550],
  ['udp://:14540', 'udp', true, '127.0.0.1', 14540],
  ['udp::14540', 'udp', true, '127.0.0.1', 14540],
  ['udp:14540', 'udp', true, '127.0.0.1', 14540],
  ['udp:localhost:14550', 'udp', true, 'localhost', 14550],
  ['udpout:pi.local:14550', 'udp', false, 'pi.local', 14550],
  [' UDPOUT://10.0.0.2:14550/ ', 'udp', false, '10.0.0.2', 14550],
  ['udpin://[::1]:14540', 'udp', true, '::1', 14540],
  ['udpout:::1:14540', 'udp', false, '::1', 14540],
  ['tcp:127.0.0.1:5760', 'tcp', false, '127.0.0.1', 5760],
  ['tcp://:5760', 'tcp', false, '127.0.0.1', 5760],
  ['tcpout://[fe80::1%eth0]:5760', 'tcp', false, 'fe80::1%eth0', 5760],
  ['tcpin://:0', 'tcp', true, '127.0.0.1', 0],
])('reads the network URL %s', (url, protocol, listens, host, port) => {
  expect(parseLinkUrl(url)).toEqual({ protocol, listens, host, port });
});

const BY_PATH = '/dev/serial/by-path/pci-0000:00:14.0-usb-0:1:1.0';

test.each([
  ['serial:///dev/serial0:921600', '/dev/serial0', 921600, false],
  ['serial:/dev/ttyUSB0:115200', '/dev/ttyUSB0', 115200, false],
  ['serial:///dev/ttyACM0', '/dev/ttyACM0', 57600, false],
  ['serial_flowcontrol:///dev/ttyS1:3000000', '/dev/ttyS1', 3000000, true],
  ['/dev/ttyAMA0,57600', '/dev/ttyAMA0', 57600, false],
  ['/dev/ttyAMA0, 115200', '/dev/ttyAMA0', 115200, false],
  ['/dev/ttyAMA0:115200', '/dev/ttyAMA0', 115200, false],
  ['./pty', './pty', 57600, false],
  [BY_PATH, BY_PATH, 57600, false],
  [`serial://${BY_PATH}:921600`, BY_PATH, 921600, false],
])('reads the serial URL %s', (url, path, baudRate, flowControl) => {
  expect(parseLinkUrl(url)).toEqual({ protocol: 'serial', path, baudRate, flowControl });
});

test.each([
  ['', 'start it with udpin://'],
  ['127.0.0.1:14540', 'start it with udpin://'],
  ['http://localhost:80', 'start it with udpin://'],
  ['constructor:1', 'start it with udpin://'],
  ['udpbcast:192.168.1.255:14550', 'use udpout://'],
  ['udpin://127.0.0.1', 'must end in a port number'],
  ['udpin://127.0.0.1:-1', 'must end in a port number'],
  ['udpin://127.0.0.1:65536', 'from 1 to 65535'],
  ['tcp://127.0.0.1:0', 'from 1 to 65535'],
  ['tcp://a b:5760', '"a b" is not a host name'],
  ['serial://', 'names no device'],
  ['/dev/ttyS0,fast', '"fast" is not a baud rate'],
  ['serial:///dev/ttyS0:fast', '"fast" is not a baud rate'],
  ['serial:///dev/ttyS0:57', '"57" is not a baud rate'],
])('refuses "%s", and says why', (url, cause) => {
  expect(() => parseLinkUrl(url)).toThrow(UsageError);
  expect(() => parseLinkUrl(url)).toThrow(cause);
});
