// ArduPilot's DataFlash log: records that each begin with two fixed bytes and an id that a FMT record defines.
import type { Emit, RecordParser, Selection } from '../entry.js';
import { HEADER_BYTES, Layout, type DataflashRow } from './layout.js';
import { Rows } from './rows.js';

const SYNC = [0xa3, 0x95] as const;
const FORMAT_ID = 0x80;
const FORMAT = new Layout('FMT', 89, 'BBnNZ', 'Type,Length,Name,Format,Columns');

/** Every log defines FMT itself first. One read from a flash chip may begin with other bytes. */
export function isDataflash(head: Buffer): boolean {
  const opening = Buffer.from([...SYNC, FORMAT_ID]);
  return head.indexOf(opening) === 0 || head.includes(Buffer.from('\xa3\x95\x80\x80\x59FMT', 'latin1'));
}

/** PX4 wrote the same container until 1.6, with records of its own. */
export const isSdlog2 = (head: Buffer): boolean => /\xa3\x95\x80..(LPOS|ATSP)/s.test(head.toString('latin1'));

export class DataflashParser implements RecordParser {
  readonly #layouts = new Map([[FORMAT_ID, FORMAT]]);
  readonly #rows: Rows;

  constructor(emit: Emit, selection: Selection = {}) {
    this.#rows = new Rows(emit, selection);
  }

  take(bytes: Buffer, start: number, inStep: boolean): number | 'incomplete' | 'damaged' {
    if (start + HEADER_BYTES > bytes.length) return 'incomplete';
    const layout = this.#layouts.get(bytes.readUInt8(start + 2));
    if (bytes[start] !== SYNC[0] || bytes[start + 1] !== SYNC[1] || !layout) return 'damaged';
    const end = start + layout.sizeBytes;
    if (end + (inStep ? 0 : SYNC.length) > bytes.length) return 'incomplete';
    // There is no checksum. A record that lost bytes shows by what follows it.
    if ((bytes[end] ?? SYNC[0]) !== SYNC[0] || (bytes[end + 1] ?? SYNC[1]) !== SYNC[1]) return 'damaged';

    const { name } = layout;
    if (layout === FORMAT) {
      this.#define(layout.rowAt(bytes, start));
    } else if (this.#rows.wants(name)) {
      this.#rows.take(name, layout.rowAt(bytes, start));
    }
    return layout.sizeBytes;
  }

  end(): void {
    // Nothing is held.
  }

  #define(row: DataflashRow): void {
    const [id, sizeBytes] = [row.get('Type'), row.get('Length')];
    if (id === FORMAT_ID) this.#rows.startOver();
    if (id === FORMAT_ID || sizeBytes < HEADER_BYTES) return;
    this.#layouts.set(id, new Layout(row.text('Name'), sizeBytes, row.text('Format'), row.text('Columns')));
  }
}
