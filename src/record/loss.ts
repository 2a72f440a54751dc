// A copy of a cut or damaged file is whole as a file. These notes keep it from passing for a whole record.
import { McapRecordBuilder, Opcode } from '@mcap/core';
import { opcodeOf } from './mcap-records.js';

const NAME = 'baudguard.loss';

export const LEFT_OUT = 'a repair left out bytes that could not be read';

/**
 * `cut` stands after the last chunk, and `damage` where unreadable bytes were left out. `open` is a cut that
 * the copying made: the record was still being written.
 */
const LOSSES = ['cut', 'damage', 'open'] as const;
export type Loss = (typeof LOSSES)[number];

/** The MCAP metadata that notes a loss. No seal covers it, so it holds no free text. */
export function lossMetadata(kind: Loss): { name: string; metadata: Map<string, string> } {
  return { name: NAME, metadata: new Map([['kind', kind]]) };
}

function lossRecord(kind: Loss): Buffer {
  const builder = new McapRecordBuilder();
  builder.writeMetadata(lossMetadata(kind));
  return Buffer.from(builder.buffer);
}

export const LOSS_RECORDS = {
  cut: lossRecord('cut'),
  damage: lossRecord('damage'),
  open: lossRecord('open'),
};

export function lossNotedBy(record: Buffer): Loss | undefined {
  if (opcodeOf(record) !== Opcode.METADATA) return undefined;
  return LOSSES.find((kind) => LOSS_RECORDS[kind].equals(record));
}
