// Flights of the real kernel, recorded and sealed, for the tests of the report and the exports.
import { spawnSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { Kernel } from '../../../src/kernel/kernel.js';
import { parseFrame } from '../../../src/kernel/mavlink/frame.js';
import { FlightLog } from '../../../src/record/flight-log.js';
import { GPS_LOSS, LINKS, Rig, command } from '../../kernel/rig.js';
import { chunkSpans } from '../../record/library-reader.js';

export const newFolder = () => mkdtempSync(join(inject('runFolder'), 'case-'));

const REBOOT = command(246, [1]);

/** A false alarm that passes, a reboot that is refused, a GPS loss that latches, and then the pilot. */
export function eventfulFlight() {
  const rig = Rig.cruising('ardupilot', { config: { hold: 'level' } });
  rig.falseAlarm('compass', 0.5).untilDecision('hold').untilDecision('proceed').run(2);
  rig.tamper = undefined;
  rig.send('agent', REBOOT);
  rig.vehicle.inject(GPS_LOSS);
  rig.until(() => rig.cycle.latch !== null).run(2);
  rig.vehicle.pilotSelects('altitude');
  return rig.run(2);
}

/** HEARTBEAT, LOCAL_POSITION_NED, COMMAND_ACK and EXTENDED_SYS_STATE. The other streams only cost time here. */
const NEEDED_TELEMETRY = new Set([0, 32, 77, 245]);

const isNeeded = ({ message }) =>
  message.link !== 'autopilot' || NEEDED_TELEMETRY.has(parseFrame(message.bytes).messageId);

/** `edit` may change the records before they are written, as a faulty guard would. */
export async function recordOf(
  rig,
  { sealed = true, allTelemetry = false, edit = (records) => records, ...options } = {},
) {
  const log = await FlightLog.open({
    directory: newFolder(),
    config: rig.config,
    links: LINKS,
    snapshot: new Kernel(rig.config, LINKS).snapshot(),
    key: sealed ? generateKeyPairSync('ed25519').privateKey : undefined,
    onProblem: (message) => {
      throw new Error(message);
    },
    ...options,
  });
  for (const record of edit(allTelemetry ? rig.records : rig.records.filter(isNeeded))) log.write(record);
  await log.close();
  return log.path;
}

/** Changes the message of each record on `topic`. */
export const editing = (topic, change) => (records) =>
  records.map((each) => (each.topic === topic ? { ...each, message: change(each.message) } : each));

function copyOf(bytes) {
  const path = join(newFolder(), 'copy.mcap');
  writeFileSync(path, bytes);
  return path;
}

/** Cut in the middle of the chunk that lies `fraction` of the way through. */
export async function cut(path, fraction) {
  const bytes = readFileSync(path);
  return copyOf(bytes.subarray(0, await middleOfChunk(bytes, fraction)));
}

export async function damaged(path, fraction) {
  const bytes = readFileSync(path);
  bytes[await middleOfChunk(bytes, fraction)] ^= 0x55;
  return copyOf(bytes);
}

async function middleOfChunk(bytes, fraction) {
  const spans = await chunkSpans(bytes);
  const { start, end } = spans[Math.floor(spans.length * fraction)];
  return Math.floor((start + end) / 2);
}

export function baudguard(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['dist/cli/main.js', ...args], {
    encoding: 'utf8',
  });
  return { status, stdout, stderr };
}
