// The one reader of a record for the tools. The verifier states what it needs apart, on the same `readMcap`.
import type { z } from 'zod';
import { batterySchema } from '../schema/flow.js';
import type { Entry, EntryOf, LoggedCycle, LoggedOutcome } from './entries.js';
import * as schemas from './entry-schemas.js';
import { GAP_TOPIC, OPENING_TOPIC, SEAL_TOPIC, FRAMES_TOPIC } from './format.js';
import { framesIn } from './frames.js';
import { contentOf } from './json.js';
import { type ReadEvent, readMcap } from './mcap-reader.js';
import type { LogMessage } from './message.js';
import { OrderSettling } from './order-settling.js';
import { checkFormatVersion } from './versions.js';

type EntryType = Entry['type'];

/** What each type of entry is made from. Those that are not here come from no message, or from any. */
const TOPICS: Partial<Record<EntryType, readonly string[]>> = {
  cycle: ['/predictions/outcomes', '/self_assessment/calibrated', '/decisions', '/actuations'],
  decision: ['/predictions/outcomes', '/decisions'],
  frame: [FRAMES_TOPIC],
  notice: ['/notices'],
  areas: ['/contracts'],
  battery: ['/battery'],
  flow: ['/flows'],
  order: ['/orders'],
  location: ['/vehicle/location'],
  position: ['/state/nav'],
  date: ['/clock'],
  loss: [GAP_TOPIC],
};
const NO_MESSAGE_ENTRY = [OPENING_TOPIC, FRAMES_TOPIC, GAP_TOPIC, SEAL_TOPIC];

/**
 * The entries of these types, in order, about a chunk's worth at a time and in bounded memory. The file may
 * be cut or damaged, or Project Ghost's.
 *
 * ```ts
 * for await (const entries of readEntries(path, ['order'])) for (const { order } of entries) use(order);
 * ```
 *
 * @throws UsageError if the file can't be read, is not MCAP, or is of a format version that is not read.
 */
export async function* readEntries<T extends EntryType>(
  path: string,
  types: readonly T[],
): AsyncGenerator<EntryOf<T>[], void> {
  const wanted = new Set<EntryType>(types);
  const decoder = new Decoder(path, wanted);
  const orders = new OrderSettling();
  for await (const event of readMcap(path)) {
    const entries = orders.take(decoder.entriesOf(event), event.type === 'end');
    const batch = entries.filter((entry): entry is EntryOf<T> => wanted.has(entry.type));
    if (batch.length > 0) yield batch;
  }
}

/** Undefined unless the file begins with an opening. It reads no further. */
export async function readOpening(path: string): Promise<EntryOf<'opening'> | undefined> {
  for await (const [first] of readEntries(path, ['opening', 'message', 'loss'])) {
    return first?.type === 'opening' ? first : undefined;
  }
  return undefined;
}

class Decoder {
  readonly #path: string;
  readonly #wanted: ReadonlySet<EntryType>;
  readonly #topics: ReadonlySet<string>;
  readonly #entries: Entry[] = [];
  #timeS = 0;
  #cycles = 0;
  #outcome: { timeNs: bigint; content: LoggedOutcome | undefined } | undefined;
  #open: { timeNs: bigint; cycle: LoggedCycle } | undefined;

  constructor(path: string, wanted: ReadonlySet<EntryType>) {
    this.#path = path;
    this.#wanted = wanted;
    // The opening is always read, for its format version.
    this.#topics = new Set([OPENING_TOPIC, ...[...wanted].flatMap((type) => TOPICS[type] ?? [])]);
  }

  entriesOf(event: ReadEvent): Entry[] {
    switch (event.type) {
      case 'header':
        this.#entries.push({ ...event, timeS: this.#timeS });
        break;
      case 'messages':
        for (const message of event.messages) this.#take(message);
        break;
      case 'damage':
        this.#lose('damage', `the file is damaged at byte ${event.offset}: ${event.reason}`);
        break;
      case 'end': {
        const { truncated, isCopyOfOpen, seal } = event;
        this.#endCycle();
        if (truncated) this.#lose('cut', 'the record is cut off here');
        this.#entries.push({ type: 'end', timeS: this.#timeS, truncated, isCopyOfOpen, seal });
      }
    }
    return this.#entries.splice(0);
  }

  #take(message: LogMessage): void {
    const { topic } = message;
    const isWantedWhole = this.#wanted.has('message') && !NO_MESSAGE_ENTRY.includes(topic);
    if (!isWantedWhole && !this.#topics.has(topic)) return;
    const timeS = (this.#timeS = Number(message.timeNs) / 1e9);
    if (isWantedWhole) this.#entries.push({ type: 'message', timeS, message });
    if (this.#topics.has(topic)) this.#decode(message, timeS);
  }

  #decode(message: LogMessage, timeS: number): void {
    const add = <T>(schema: z.ZodType<T>, entryOf: (content: T) => Entry | undefined) => {
      const content = contentOf(message, schema);
      const entry = content === undefined ? this.#malformed(message) : entryOf(content);
      if (entry) this.#entries.push(entry);
    };
    switch (message.topic) {
      case FRAMES_TOPIC: {
        const frames = framesIn(message);
        if (!frames) this.#entries.push(this.#malformed(message));
        for (const frame of frames ?? [])
          this.#entries.push({ type: 'frame', timeS: frame.timeNs / 1e9, frame });
        break;
      }
      case OPENING_TOPIC: {
        const version = contentOf(message, schemas.versionSchema)?.format_version;
        if (version !== undefined) checkFormatVersion(this.#path, version);
        add(schemas.openingSchema, (opening) => ({ type: 'opening', timeS, opening, message }));
        if (this.#wanted.has('areas'))
          add(schemas.openingAreasSchema, (areas) => ({ type: 'areas', timeS, areas }));
        break;
      }
      case '/notices':
        add(schemas.noticeSchema, (notice) => ({ type: 'notice', timeS, notice }));
        break;
      case '/contracts':
        add(schemas.contractsSchema, (areas) => ({ type: 'areas', timeS, areas }));
        break;
      case '/battery':
        add(batterySchema, (battery) => ({ type: 'battery', timeS, battery }));
        break;
      case '/flows':
        add(schemas.flowSchema, (flow) => ({ type: 'flow', timeS, flow }));
        break;
      case '/orders':
        add(schemas.orderSchema, (order) => ({ type: 'order', timeS, order }));
        break;
      case '/vehicle/location':
        add(schemas.locationSchema, (location) => ({ type: 'location', timeS, location }));
        break;
      case '/state/nav':
        add(schemas.ghostPositionSchema, (enuM) => ({ type: 'position', timeS, enuM }));
        break;
      case '/clock':
        add(schemas.clockSchema, ({ autopilot_unix_us: unixUs }) =>
          unixUs ? { type: 'date', timeS, originUnixUs: unixUs - Math.round(timeS * 1e6) } : undefined,
        );
        break;
      case GAP_TOPIC: {
        const gap = contentOf(message, schemas.gapSchema);
        const lost = gap ? `${gap.records_lost} records (${gap.cause})` : 'records';
        this.#entries.push({ type: 'loss', timeS, cause: 'gap', message: `the recorder lost ${lost}` });
        break;
      }
      default:
        this.#takePartOfCycle(message, timeS);
    }
  }

  #malformed({ topic }: LogMessage): Entry {
    return { type: 'malformed', timeS: this.#timeS, topic };
  }

  #lose(cause: 'damage' | 'cut', message: string): void {
    this.#endCycle();
    this.#entries.push({ type: 'loss', timeS: this.#timeS, cause, message });
  }

  #endCycle(): void {
    if (!this.#open) return;
    this.#entries.push({ type: 'cycle', timeS: Number(this.#open.timeNs) / 1e9, cycle: this.#open.cycle });
    this.#open = undefined;
  }

  #takePartOfCycle(message: LogMessage, timeS: number): void {
    const { topic, timeNs } = message;
    const cycle = this.#open?.timeNs === timeNs ? this.#open.cycle : undefined;
    const outcome = this.#outcome?.timeNs === timeNs ? this.#outcome.content : undefined;
    if (topic === '/predictions/outcomes') {
      this.#outcome = { timeNs, content: contentOf(message, schemas.outcomeSchema) };
    } else if (topic === '/self_assessment/calibrated') {
      this.#beginCycle(message, outcome?.scores ?? {});
    } else if (topic === '/decisions') {
      const decision = contentOf(message, schemas.decisionSchema);
      if (cycle && decision) cycle.situation = decision;
      this.#entries.push(
        decision ? { type: 'decision', timeS, decision, outcome } : this.#malformed(message),
      );
    } else if (cycle) {
      cycle.actuation = contentOf(message, schemas.actuationSchema);
      this.#endCycle();
    }
  }

  #beginCycle(message: LogMessage, scores: LoggedCycle['scores']): void {
    this.#endCycle();
    const assessment = contentOf(message, schemas.assessmentSchema);
    if (!assessment) return;
    const cycle = { index: this.#cycles++, scores, assessment, situation: {}, actuation: undefined };
    this.#open = { timeNs: message.timeNs, cycle };
  }
}
