import { isDeepStrictEqual } from 'node:util';
import type { Kernel } from '../../kernel/kernel.js';
import { parseFrame } from '../../kernel/mavlink/frame.js';
import { toJson } from '../../record/channels.js';
import { FRAMES_TOPIC } from '../../record/format.js';
import type { LoggedFrame } from '../../record/frames.js';
import type { KernelEvent } from '../../schema/events.js';
import type { HostEvent } from '../../schema/host.js';
import type { GovernanceInput } from '../../schema/records.js';
import { noCounts } from './result.js';
import type { Difference, SpelledRecord } from './result.js';

/** No step writes nearly this many records before the one that names its input. */
const MAX_WAITING_RECORDS = 1000;

/**
 * Steps a kernel through a log's records, and compares what it writes with them. The inputs are among
 * those records: each frame from a link, each governance input, and a tick for each cycle that no frame ran. A step may write
 * other records before its input's, so these wait for it.
 */
export class Comparison {
  readonly counts = noCounts();
  readonly #kernel: Kernel;
  readonly #recorded: SpelledRecord[] = [];
  readonly #replayed: SpelledRecord[] = [];
  #lastCycle: number | undefined;
  #difference: Difference | undefined;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  /** Once there is one, give no more records. */
  get difference(): Difference | undefined {
    return this.#difference;
  }

  takeFrame({ timeNs, ...message }: LoggedFrame): void {
    const { link, bytes, to } = message;
    const entry = { timeNs, topic: FRAMES_TOPIC, json: toJson({ topic: FRAMES_TOPIC, timeNs, message }) };
    this.#take(entry, link === 'guard' ? undefined : { type: 'frame', timeNs, link, bytes });
    if (this.#difference) return;
    if (link !== 'guard') this.counts.framesIn++;
    this.counts.framesOut += to.length;
    if (parseFrame(bytes).signed) this.counts.signedFrames++;
  }

  takeDecision(entry: SpelledRecord, { cycle, trigger }: { cycle: number; trigger: string }): void {
    this.#take(entry, trigger === 'tick' ? { type: 'tick', timeNs: entry.timeNs } : undefined);
    if (this.#difference) return;
    this.counts.cycles++;
    this.#lastCycle = cycle;
  }

  takeInput(entry: SpelledRecord, input: GovernanceInput): void {
    this.#take(entry, { ...input, timeNs: entry.timeNs });
  }

  takeHostEvent(entry: SpelledRecord, news: HostEvent): void {
    this.#take(entry, { type: 'host', timeNs: entry.timeNs, news });
  }

  takeOther(entry: SpelledRecord): void {
    this.#take(entry, undefined);
    if (entry.topic === '/flows' && !this.#difference) this.counts.flowRecords++;
  }

  /** The log is whole and ends here, so neither side may have a record left. */
  end(): void {
    if (this.#recorded.length + this.#replayed.length > 0) this.#differ();
  }

  #take(entry: SpelledRecord, input: KernelEvent | undefined): void {
    this.#recorded.push(entry);
    this.#match();
    if (this.#difference) return;
    if (input) {
      for (const effect of this.#kernel.step(input)) {
        if (effect.type !== 'record') continue;
        const { timeNs, topic } = effect.record;
        this.#replayed.push({ timeNs, topic, json: toJson(effect.record) });
      }
      this.#match();
    }
    const [oldest] = this.#recorded;
    const mayWait = !input && oldest?.timeNs === entry.timeNs && this.#recorded.length <= MAX_WAITING_RECORDS;
    if (oldest && !mayWait) this.#differ();
  }

  #match(): void {
    for (;;) {
      const [[recorded], [replayed]] = [this.#recorded, this.#replayed];
      if (!recorded || !replayed) return;
      if (!isSame(recorded, replayed)) break;
      this.#recorded.shift();
      this.#replayed.shift();
      this.counts.records++;
    }
    this.#differ();
  }

  #differ(): void {
    const [[recorded], [replayed]] = [this.#recorded, this.#replayed];
    this.#difference ??= { afterCycle: this.#lastCycle, recorded, replayed };
  }
}

/** The order of an object's keys means nothing, and a snapshot does not always keep it. */
function isSame(recorded: SpelledRecord, replayed: SpelledRecord): boolean {
  if (recorded.topic !== replayed.topic || recorded.timeNs !== replayed.timeNs) return false;
  return recorded.json === replayed.json || isDeepStrictEqual(valueOf(recorded), valueOf(replayed));
}

/** An entry's JSON as a value, or as text if it is not JSON. */
export function valueOf({ json }: Pick<SpelledRecord, 'json'>): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return json;
  }
}
