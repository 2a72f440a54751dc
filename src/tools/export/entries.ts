// A log as the things that happened in it, for the report and the tables.
import type { z } from 'zod';
import { GAP_TOPIC, OPENING_TOPIC } from '../../record/format.js';
import { FRAMES_TOPIC, type LoggedFrame, framesIn } from '../../record/frames.js';
import { type LogMessage, readMcap } from '../../record/mcap-reader.js';
import * as schemas from './entry-schemas.js';
import { contentOf } from './entry-schemas.js';

export type Opening = z.infer<typeof schemas.openingSchema>;
export type Location = z.infer<typeof schemas.locationSchema>;
export type Flow = z.infer<typeof schemas.flowSchema>;
export type Order = z.infer<typeof schemas.orderSchema>;

export interface Cycle {
  /** From 0, as the verifier counts. */
  index: number;
  /** By channel. Empty if no prediction was due. */
  scores: Record<string, number>;
  assessment: z.infer<typeof schemas.assessmentSchema>;
  situation: z.infer<typeof schemas.situationSchema>;
  actuation: z.infer<typeof schemas.actuationSchema> | undefined;
}

export type Entry = { timeS: number } & (
  | { type: 'opening'; opening: Opening }
  | { type: 'cycle'; cycle: Cycle }
  | { type: 'frame'; frame: LoggedFrame }
  | { type: 'notice'; notice: z.infer<typeof schemas.noticeSchema> }
  | { type: 'flow'; flow: Flow }
  | { type: 'order'; order: Order }
  | { type: 'location'; location: Location }
  /** Only in Ghost's logs. */
  | { type: 'position'; enuM: [number, number, number] }
  /** What the date was at time 0, by the autopilot's clock. */
  | { type: 'date'; originUnixUs: number }
  /** Something is missing here. */
  | { type: 'loss'; message: string }
);

export type EntryType = Entry['type'];

const TOPICS: Record<EntryType, readonly string[]> = {
  opening: [OPENING_TOPIC],
  cycle: ['/predictions/outcomes', '/self_assessment/calibrated', '/decisions', '/actuations'],
  frame: [FRAMES_TOPIC],
  notice: ['/notices'],
  flow: ['/flows'],
  order: ['/orders'],
  location: ['/vehicle/location'],
  position: ['/state/nav'],
  date: ['/clock'],
  loss: [GAP_TOPIC],
};

/** The entries of a log in order, a chunk's worth at a time. Topics that `types` doesn't need are skipped. */
export async function* readEntries(path: string, types?: readonly EntryType[]): AsyncGenerator<Entry[]> {
  const topics = new Set(types ? types.flatMap((type) => TOPICS[type]) : Object.values(TOPICS).flat());
  const decoder = new Decoder();
  for await (const event of readMcap(path)) {
    if (event.type === 'messages') {
      for (const message of event.messages) if (topics.has(message.topic)) decoder.take(message);
    } else if (event.type === 'damage') {
      decoder.lose(`the file is damaged at byte ${event.offset}: ${event.reason}`);
    } else if (event.type === 'end') {
      decoder.endCycle();
      if (event.truncated) decoder.lose('the record is cut off here');
    }
    yield decoder.entries.splice(0);
  }
}

class Decoder {
  readonly entries: Entry[] = [];
  #timeS = 0;
  #cycles = 0;
  #outcome: { timeNs: bigint; scores: Cycle['scores'] } | undefined;
  #open: { timeNs: bigint; cycle: Cycle } | undefined;

  take(message: LogMessage): void {
    const timeS = (this.#timeS = Number(message.timeNs) / 1e9);
    const add = <T>(schema: z.ZodType<T>, entryOf: (content: T) => Entry) => {
      const content = contentOf(message, schema);
      if (content !== undefined) this.entries.push(entryOf(content));
    };
    switch (message.topic) {
      case FRAMES_TOPIC:
        for (const frame of framesIn(message) ?? []) {
          this.entries.push({ type: 'frame', timeS: frame.timeNs / 1e9, frame });
        }
        break;
      case OPENING_TOPIC:
        add(schemas.openingSchema, (opening) => ({ type: 'opening', timeS, opening }));
        break;
      case '/notices':
        add(schemas.noticeSchema, (notice) => ({ type: 'notice', timeS, notice }));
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
        add(schemas.clockSchema, ({ autopilot_unix_us: unixUs }) => {
          return { type: 'date', timeS, originUnixUs: unixUs - Math.round(timeS * 1e6) };
        });
        break;
      case GAP_TOPIC:
        add(schemas.gapSchema, ({ records_lost, cause }) => {
          return { type: 'loss', timeS, message: `the recorder lost ${records_lost} records (${cause})` };
        });
        break;
      default:
        this.#takePartOfCycle(message);
    }
  }

  lose(message: string): void {
    this.endCycle();
    this.entries.push({ type: 'loss', timeS: this.#timeS, message });
  }

  endCycle(): void {
    if (!this.#open) return;
    this.entries.push({ type: 'cycle', timeS: Number(this.#open.timeNs) / 1e9, cycle: this.#open.cycle });
    this.#open = undefined;
  }

  #takePartOfCycle(message: LogMessage): void {
    const { topic, timeNs } = message;
    const cycle = this.#open?.timeNs === timeNs ? this.#open.cycle : undefined;
    if (topic === '/predictions/outcomes') {
      this.#outcome = { timeNs, scores: contentOf(message, schemas.outcomeSchema) ?? {} };
    } else if (topic === '/self_assessment/calibrated') {
      this.#beginCycle(message);
    } else if (cycle && topic === '/decisions') {
      cycle.situation = contentOf(message, schemas.situationSchema) ?? {};
    } else if (cycle) {
      cycle.actuation = contentOf(message, schemas.actuationSchema);
      this.endCycle();
    }
  }

  #beginCycle(message: LogMessage): void {
    this.endCycle();
    const assessment = contentOf(message, schemas.assessmentSchema);
    if (!assessment) return;
    const scores = this.#outcome?.timeNs === message.timeNs ? this.#outcome.scores : {};
    const cycle = { index: this.#cycles++, scores, assessment, situation: {}, actuation: undefined };
    this.#open = { timeNs: message.timeNs, cycle };
  }
}
