import type { KeyObject } from 'node:crypto';
import { Opcode } from '@mcap/core';
import { LEFT_OUT, lossNotedBy } from './loss.js';
import * as mcap from './mcap-records.js';
import { scanMcap } from './mcap-scan.js';
import type { Damage, ScannedRecord } from './mcap-scan.js';
import type { LogMessage } from './message.js';
import { SealCheck } from './seal-check.js';
import type { SealReport } from './seal-report.js';

/** A huge chunk of tiny messages comes in parts, to bound memory. None of ours has this many. */
const MAX_EVENT_MESSAGES = 20_000;

export type ReadEvent =
  | { type: 'header'; library: string }
  /** The messages of one whole chunk, in the order written. */
  | { type: 'messages'; messages: LogMessage[] }
  | Damage
  /** Always the last event. `truncated`: the file lacks its closing bytes, or its closing seal. */
  | { type: 'end'; truncated: boolean; isCopyOfOpen: boolean; sha256: string; seal: SealReport };

export interface ReadOptions {
  /** The key that the seals must have been made with. */
  publicKey?: KeyObject;
}

/**
 * Reads an MCAP file and checks its seals, in one pass and in bounded memory, whether it is whole, cut or
 * damaged. It needs no index. Throws a `UsageError` if the file can't be read or is not MCAP.
 *
 * ```ts
 * for await (const event of readMcap(path)) if (event.type === 'messages') use(event.messages);
 * ```
 */
export async function* readMcap(path: string, options: ReadOptions = {}): AsyncGenerator<ReadEvent, void> {
  const seals = new SealCheck(options.publicKey);
  const topics = new Map<number, string>();
  let [wasCut, isCopyOfOpen] = [false, false];
  for await (const found of scanMcap(path)) {
    if (found.type === 'end') {
      wasCut ||= isCopyOfOpen || !found.hasClosingBytes;
      const seal = seals.report(wasCut);
      const truncated = wasCut || (seal.status === 'valid' && !seal.closed);
      yield { type: 'end', truncated, isCopyOfOpen, sha256: found.sha256, seal };
    } else if (found.type === 'damage') {
      seals.takeDamage(found);
      yield found;
    } else {
      const loss = lossNotedBy(found.bytes);
      wasCut ||= loss === 'cut';
      isCopyOfOpen ||= loss === 'open';
      for (const event of eventsOf(found, topics)) {
        if (event.type === 'messages') for (const message of event.messages) seals.takeMessage(message);
        yield event;
      }
      seals.takeRecord(found);
    }
  }
}

function* eventsOf(
  { offset, bytes, chunk }: ScannedRecord,
  topics: Map<number, string>,
): Generator<ReadEvent> {
  const opcode = mcap.opcodeOf(bytes);
  try {
    if (opcode === Opcode.HEADER) {
      yield { type: 'header', library: mcap.parsing(() => mcap.parseHeader(bytes)).library };
    } else if (lossNotedBy(bytes) === 'damage') {
      yield { type: 'damage', offset, reason: LEFT_OUT };
    } else if (opcode === Opcode.CHANNEL) {
      declare(bytes, topics);
    } else if (chunk || opcode === Opcode.MESSAGE) {
      for (const messages of messagesIn(chunk?.plain ?? bytes, topics)) yield { type: 'messages', messages };
    }
  } catch (error) {
    if (!(error instanceof mcap.DamageError)) throw error;
    yield { type: 'damage', offset, reason: error.message };
  }
}

function declare(channel: Buffer, topics: Map<number, string>): void {
  mcap.parsing(() => topics.set(mcap.idOf(channel), mcap.parseTopic(channel)));
}

function* messagesIn(records: Buffer, topics: Map<number, string>): Generator<LogMessage[]> {
  let messages: LogMessage[] = [];
  for (let offset = 0; offset < records.length;) {
    const end = mcap.innerRecordEnd(records, offset);
    const opcode = mcap.opcodeOf(records, offset);
    if (opcode === Opcode.CHANNEL) declare(records.subarray(offset, end), topics);
    if (opcode === Opcode.MESSAGE) {
      const topic = topics.get(mcap.idOf(records, offset));
      if (topic === undefined) throw new mcap.DamageError('a message is on an undeclared channel');
      messages.push({
        topic,
        timeNs: mcap.timeNsOf(records, offset),
        data: mcap.dataOf(records, offset, end),
      });
    }
    if (messages.length === MAX_EVENT_MESSAGES) {
      yield messages;
      messages = [];
    }
    offset = end;
  }
  yield messages;
}
