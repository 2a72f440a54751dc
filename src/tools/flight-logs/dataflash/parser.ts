// ArduPilot's DataFlash log: records that each begin with two fixed bytes and an id that a FMT record defines.
import type { Emit, RecordParser } from '../entry.js';
import { StrayStamps } from '../stray-stamps.js';
import { Thinning } from '../thinning.js';
import { Airframe } from './airframe.js';
import { HEADER_BYTES, Layout, type DataflashRow } from './layout.js';
import { Messages } from './messages.js';

const SYNC = [0xa3, 0x95] as const;
const FORMAT_ID = 0x80;
const FORMAT = new Layout('FMT', 89, 'BBnNZ', 'Type,Length,Name,Format,Columns');
const STRAY_S = 5;
/** These may be logged at the control loop's rate. */
const FAST_RECORDS = new Set(['ATT', 'RCOU']);

/** Every log defines FMT itself first. One read from a flash chip may begin with other bytes. */
export function isDataflash(head: Buffer): boolean {
  const opening = Buffer.from([...SYNC, FORMAT_ID]);
  return head.indexOf(opening) === 0 || head.includes(Buffer.from('\xa3\x95\x80\x80\x59FMT', 'latin1'));
}

/** Before Copter 3.3 stamps were in milliseconds, and a GPS record's `TimeMS` was the time of the week. */
function stampUsOf(name: string, row: DataflashRow): number {
  return row.find('TimeUS') ?? row.get(name.startsWith('GPS') ? 'T' : 'TimeMS') * 1000;
}

export class DataflashParser implements RecordParser {
  readonly #stamps: StrayStamps;
  readonly #layouts = new Map([[FORMAT_ID, FORMAT]]);
  readonly #thinning: Thinning<string>;
  readonly #airframe: Airframe;
  #messages = new Messages();

  constructor(emit: Emit, thinToS = 0) {
    this.#thinning = new Thinning(thinToS);
    this.#stamps = new StrayStamps(STRAY_S, emit);
    this.#airframe = new Airframe(emit);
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
    } else if (name === 'MSG' || this.#messages.reads(name) || this.#stamps.lastUs === undefined) {
      this.#takeRow(name, layout.rowAt(bytes, start));
    }
    return layout.sizeBytes;
  }

  end(): void {
    // Nothing is held.
  }

  #define(row: DataflashRow): void {
    const [id, sizeBytes] = [row.get('Type'), row.get('Length')];
    // Each boot's log opens by defining FMT, and owes nothing to the boot before.
    if (id === FORMAT_ID) this.#messages = new Messages();
    if (id === FORMAT_ID || sizeBytes < HEADER_BYTES) return;
    this.#layouts.set(id, new Layout(row.text('Name'), sizeBytes, row.text('Format'), row.text('Columns')));
  }

  #takeRow(name: string, row: DataflashRow): void {
    this.#airframe.take(name, row);
    const ownUs = stampUsOf(name, row);
    if (FAST_RECORDS.has(name) && !this.#thinning.keeps(name, ownUs)) return;
    // In old logs some records have no stamp.
    const stampUs = Number.isInteger(ownUs) ? ownUs : this.#stamps.lastUs;
    const samples = this.#messages.samplesIn(name, row, (stampUs ?? 0) / 1e6);
    if (stampUs !== undefined) this.#stamps.push({ type: 'samples', stampUs, samples });
  }
}
