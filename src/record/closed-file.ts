// What the space limit asks of a closed file. It reads without the schemas, which would double the recorder's heap.
import type { MessageOf } from '../schema/records.js';
import { UsageError } from '../schema/usage-error.js';
import { isArmed } from './flight-files.js';
import { LIBRARY, OPENING_TOPIC, type Opening } from './format.js';
import { readMcap } from './mcap-reader.js';
import type { LogMessage } from './message.js';
import { checkFormatVersion } from './versions.js';

const UNEVENTFUL = ['proceed', 'abstain_uncertain', 'yield_to_pilot'];

/** What `read` makes of a message, or undefined if that is not JSON or lacks a part that `read` goes through. */
function reading<T>({ data }: LogMessage, read: (content: never) => T): T | undefined {
  try {
    return read(JSON.parse(data.toString()) as never);
  } catch {
    return undefined;
  }
}

/** Whether a guard wrote this file as it ran. No other file is deleted, or counted. */
export async function isLiveRecord(path: string): Promise<boolean> {
  const isLive = ({ format_version: version, analysis }: Partial<Opening>) => {
    checkFormatVersion(path, version ?? NaN);
    return analysis === false;
  };
  try {
    for await (const event of readMcap(path)) {
      if (event.type === 'header' && event.library === LIBRARY) continue;
      const [first] = event.type === 'messages' ? event.messages : [];
      return first?.topic === OPENING_TOPIC && reading(first, isLive) === true;
    }
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
  }
  return false;
}

/** Damage counts, since it may hide one. */
export async function hasIntervention(path: string): Promise<boolean> {
  const isQuiet = ({ latch, decision }: MessageOf<'/decisions'>) =>
    latch === null && UNEVENTFUL.includes(decision.kind);
  for await (const event of readMcap(path)) {
    if (event.type === 'damage') return true;
    if (event.type !== 'messages') continue;
    if (event.messages.some((each) => each.topic === '/decisions' && !reading(each, isQuiet))) return true;
  }
  return false;
}

/** Whether the vehicle was armed when the file first and last heard it. */
export async function armedAtEnds(path: string): Promise<{ first?: boolean; last?: boolean }> {
  const ends: { first?: boolean; last?: boolean } = {};
  for await (const event of readMcap(path)) {
    for (const message of event.type === 'messages' ? event.messages : []) {
      if (message.topic === '/decisions') ends.last = reading(message, isArmed) ?? ends.last;
      ends.first ??= ends.last;
    }
  }
  return ends;
}
