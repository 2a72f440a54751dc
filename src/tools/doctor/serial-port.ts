// What the operating system can tell about a serial port.
import { readdir, readFile, readlink, realpath } from 'node:fs/promises';
import { basename } from 'node:path';
import { openSerialDevice, type SerialDevice } from '../../runtime/links/serial-device.js';
import { errorCode, errorText } from '../../record/error-text.js';
import type { SerialEndpoint } from '../../runtime/links/url.js';
import { error, type Finding, warning } from './report.js';

const NO_CONSOLE = 'turn the login shell off in raspi-config (Interface Options, Serial Port), and reboot';

const deviceBehind = (path: string) => realpath(path).catch(() => path);
const namesIn = (directory: string) => readdir(directory).catch(() => []);
const textOf = (path: string) => readFile(path, 'utf8').catch(() => '');

/** Without root, only this user's programs can be seen. */
async function holdersOf(device: string): Promise<string[]> {
  // Whoever made a pseudo-terminal keeps it open, and takes nothing from it.
  if (device.startsWith('/dev/pts/')) return [];
  const holders = [];
  for (const pid of await namesIn('/proc')) {
    if (!/^\d+$/.test(pid) || Number(pid) === process.pid) continue;
    const descriptors = await namesIn(`/proc/${pid}/fd`);
    const files = await Promise.all(
      descriptors.map((fd) => readlink(`/proc/${pid}/fd/${fd}`).catch(() => '')),
    );
    if (files.includes(device)) holders.push(`${(await textOf(`/proc/${pid}/comm`)).trim()} (pid ${pid})`);
  }
  return holders;
}

async function whyNotOpen(path: string, failure: Error, holders: string[]): Promise<Finding> {
  const code = errorCode(failure.cause);
  const words = errorText(failure.cause);
  // The binding's errors carry no code.
  if (code === 'EACCES' || code === 'EPERM' || /permission denied/i.test(words)) {
    const fix = `add this user to the group that \`ls -lL ${path}\` shows, usually with \`sudo adduser $USER dialout\`, and log in again`;
    return error('no_permission', `this user may not open ${path}`, fix);
  }
  if (code === 'EBUSY' || /cannot lock port|busy/i.test(words)) {
    const fix = `stop it: for the guard itself, \`sudo systemctl stop baudguard\`; \`sudo fuser -v ${path}\` names it`;
    return error('port_busy', `${path} is in use by ${holders.join(', ') || 'another program'}`, fix);
  }
  const ports = (await namesIn('/dev')).filter((name) => /^(serial\d|tty(AMA|ACM|USB|THS))/.test(name));
  const found = ports.map((name) => `/dev/${name}`).join(', ') || 'no likely port';
  const fix = `check the name and the cable (this computer has ${found}); on a Pi, turn the serial hardware on in raspi-config`;
  return error('no_device', failure.message, fix);
}

/** Opens the port and closes it again. `usable` is false if it would not open. `capacity` is in bytes a second. */
export async function examinePort(
  endpoint: SerialEndpoint,
): Promise<{ usable: boolean; capacity: number | null; findings: Finding[] }> {
  const { path } = endpoint;
  const device = await deviceBehind(path);
  const holders = await holdersOf(device);
  const findings = [];
  if ((await textOf('/sys/class/tty/console/active')).split(/\s+/).includes(basename(device))) {
    findings.push(
      error('serial_console', `${path} is Linux's console, which writes into the link`, NO_CONSOLE),
    );
  }
  let port: SerialDevice;
  try {
    port = await openSerialDevice(endpoint);
  } catch (failure) {
    findings.push(await whyNotOpen(path, failure as Error, holders));
    return { usable: false, capacity: null, findings };
  }
  await port.close();
  if (holders.length > 0) {
    const message = `${holders.join(', ')} also has ${path} open, and may take bytes from it or send around the guard`;
    findings.push(warning('port_shared', message, `stop it; if it is a getty, ${NO_CONSOLE}`));
  }
  return { usable: true, capacity: port.bytesPerS, findings };
}
