// From DataFlash records to entries, whether the log is binary or text.
import type { Emit, Selection } from '../entry.js';
import { StrayStamps } from '../stray-stamps.js';
import { Thinning } from '../thinning.js';
import { Airframe } from './airframe.js';
import type { DataflashRow } from './layout.js';
import { Messages } from './messages.js';

const STRAY_S = 5;
/** These may be logged at the control loop's rate. */
const FAST_RECORDS = new Set(['ATT', 'RCOU']);

/**
 * Before Copter 3.3 stamps were in milliseconds, and a GPS record's `TimeMS` was the time of the week. In 3.0 that
 * time, as `Time`, was the only one.
 */
function stampUsOf(name: string, row: DataflashRow): number {
  if (!name.startsWith('GPS')) return row.find('TimeUS') ?? row.get('TimeMS') * 1000;
  return row.find('TimeUS') ?? (row.find('T') ?? (row.get('Time') || NaN)) * 1000;
}

export class Rows {
  readonly #stamps: StrayStamps;
  readonly #thinning: Thinning<string>;
  readonly #airframe: Airframe;
  readonly #readsImu: boolean;
  #messages: Messages;

  constructor(emit: Emit, { thinToS = 0, readsImu = false }: Selection) {
    this.#readsImu = readsImu;
    this.#thinning = new Thinning(thinToS);
    this.#stamps = new StrayStamps(STRAY_S, emit);
    this.#airframe = new Airframe(emit);
    this.#messages = new Messages(this.#airframe);
  }

  /** Each boot's log opens by defining FMT, and owes nothing to the boot before. */
  startOver(): void {
    this.#messages = new Messages(this.#airframe);
  }

  wants(name: string): boolean {
    const isRead = name === 'IMU' ? this.#readsImu : this.#messages.reads(name);
    return name === 'MSG' || isRead || this.#stamps.lastUs === undefined;
  }

  take(name: string, row: DataflashRow): void {
    this.#airframe.take(name, row);
    const ownUs = stampUsOf(name, row);
    if (FAST_RECORDS.has(name) && !this.#thinning.keeps(name, ownUs)) return;
    // In old logs some records have no stamp.
    const stampUs = Number.isInteger(ownUs) ? ownUs : this.#stamps.lastUs;
    const isLeftOut = name === 'IMU' && !this.#readsImu;
    const samples = isLeftOut ? [] : this.#messages.samplesIn(name, row, (stampUs ?? 0) / 1e6);
    if (stampUs !== undefined) this.#stamps.push({ type: 'samples', stampUs, samples });
  }
}
