// Tells copies of one record from other records, and which copy is the better.
import { createHash } from 'node:crypto';
import { readMcap } from './mcap-reader.js';

/**
 * A hash of the first two chunks, which every copy shares: the opening and the first moments of the record.
 * The opening alone would not do: a Pi that boots to the same date can write the same one twice.
 */
export async function hashOfStart(path: string): Promise<string> {
  const hash = createHash('sha256');
  let chunks = 0;
  for await (const event of readMcap(path)) {
    if (event.type !== 'messages') continue;
    for (const { timeNs, data } of event.messages) hash.update(`${timeNs}`).update(data);
    if (++chunks === 2) break;
  }
  return hash.digest('hex');
}

/** Higher for the better of two copies: the one that holds more, or else the one whose seal is not broken. */
export async function worthOfCopy(path: string): Promise<number> {
  let messages = 0;
  for await (const event of readMcap(path)) {
    if (event.type === 'messages') messages += event.messages.length;
    if (event.type === 'end' && event.seal.status === 'broken') return messages - 0.5;
  }
  return messages;
}
