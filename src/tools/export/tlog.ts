// A telemetry log, as ground stations write it: each frame follows its date in big-endian microseconds.
import { readEntries } from '../../record/reader.js';
import { UsageError } from '../../schema/usage-error.js';

const STAMP_BYTES = 8;
/** pymavlink reads a stamp's two lowest bits as the number of a link. */
const LINK_BITS = 3n;

/**
 * What crossed the autopilot's link, in both directions. A refused frame is left out: a tlog has no way to
 * mark it, so it would read as a command that the vehicle got.
 */
export async function* tlogOf(path: string): AsyncGenerator<Uint8Array> {
  const originUnixUs = await dateOfOrigin(path);
  // The id that it always has, in case the opening is lost.
  let autopilot = 'autopilot';
  let isEmpty = true;
  for await (const entries of readEntries(path, ['opening', 'frame'])) {
    const parts: Uint8Array[] = [];
    for (const entry of entries) {
      if (entry.type === 'opening') {
        autopilot = entry.opening.links.find(({ role }) => role === 'autopilot')?.id ?? autopilot;
      }
      if (entry.type !== 'frame') continue;
      const { link, to, timeNs, bytes } = entry.frame;
      if (link !== autopilot && !to.includes(autopilot)) continue;
      const stamp = Buffer.allocUnsafe(STAMP_BYTES);
      stamp.writeBigUInt64BE(BigInt(originUnixUs + Math.floor(timeNs / 1e3)) & ~LINK_BITS);
      parts.push(stamp, bytes);
    }
    isEmpty &&= parts.length === 0;
    yield Buffer.concat(parts);
  }
  if (isEmpty) {
    throw new UsageError(`${path} holds no MAVLink frames of an autopilot, so there is no tlog to write`);
  }
}

/** One date for the whole file, so that time never steps: the GPS's if there is one, else the computer's. */
async function dateOfOrigin(path: string): Promise<number> {
  let computerUnixUs = 0;
  for await (const entries of readEntries(path, ['opening', 'date'])) {
    for (const entry of entries) {
      if (entry.type === 'date' && entry.originUnixUs > 0) return entry.originUnixUs;
      if (entry.type !== 'opening') continue;
      const openedUnixUs = Date.parse(entry.opening.untrusted_wall_clock) * 1e3;
      computerUnixUs = openedUnixUs - Math.round(entry.timeS * 1e6);
    }
  }
  return computerUnixUs > 0 ? computerUnixUs : 0;
}
