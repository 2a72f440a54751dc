import type { z } from 'zod';
import { GAP_TOPIC, LIBRARY, OPENING_TOPIC } from '../record/format.js';
import { readMcap } from '../record/mcap-reader.js';
import type { LogMessage, ReadEvent } from '../record/mcap-reader.js';
import { RECORD_FORMAT_VERSION } from '../schema/records.js';
import { UsageError } from '../schema/usage-error.js';
import { CycleJoiner } from './cycles.js';
import type { Cycle } from './cycles.js';
import * as evidence from './evidence.js';
import { parseJson } from './json.js';
import type { Doubt } from './report.js';

/** What reading a log tells, besides its cycles. */
export interface Reading {
  sha256: string;
  truncated: boolean;
  /** Undefined for Ghost's logs, which record none. */
  settings: evidence.Settings | undefined;
  /** The first of each kind, with a count. */
  doubts: Doubt[];
}

type OnCycle = (cycle: Cycle, settings: evidence.Settings | undefined) => void;

/** Gives each cycle of a log to `onCycle`, in order. Throws a `UsageError` for a file that it can't read. */
export async function readCycles(path: string, onCycle: OnCycle): Promise<Reading> {
  const reader = new CycleReader(path, onCycle);
  for await (const event of readMcap(path)) reader.take(event);
  return reader.reading;
}

class CycleReader {
  readonly reading: Reading = { sha256: '', truncated: false, settings: undefined, doubts: [] };
  readonly #path: string;
  readonly #joiner: CycleJoiner;
  #isOurs = false;
  #lastCycleNumber: number | undefined;

  constructor(path: string, onCycle: OnCycle) {
    this.#path = path;
    this.#joiner = new CycleJoiner(
      (cycle) => onCycle(cycle, this.reading.settings),
      (message) => this.#doubt('mismatch', message),
    );
  }

  take(event: ReadEvent): void {
    switch (event.type) {
      case 'header':
        this.#isOurs = event.library === LIBRARY;
        break;
      case 'messages':
        for (const message of event.messages) this.#takeMessage(message);
        break;
      case 'damage':
        this.#doubt('damage', `the file is damaged at byte ${event.offset}: ${event.reason}`);
        this.#joiner.noteLoss();
        break;
      case 'end':
        if (event.truncated) this.#joiner.noteLoss();
        this.#joiner.end();
        if (this.#isOurs && !this.reading.settings) this.#doubt('gap', 'the opening of the log is missing');
        this.reading.sha256 = event.sha256;
        this.reading.truncated = event.truncated;
    }
  }

  #takeMessage(message: LogMessage): void {
    switch (message.topic) {
      case OPENING_TOPIC:
        this.#takeOpening(message);
        break;
      case GAP_TOPIC: {
        const loss = this.#parse(message, evidence.lossSchema);
        if (loss) this.#doubt('gap', `the recorder lost ${loss.records_lost} records (${loss.cause})`);
        this.#joiner.noteLoss();
        break;
      }
      case '/self_assessment/calibrated': {
        const assessment = this.#parse(message, evidence.assessmentSchema);
        if (assessment) this.#joiner.addAssessment(assessment);
        break;
      }
      case '/decisions':
        this.#takeCycleNumber(this.#parse(message, evidence.decisionSchema)?.cycle);
        break;
      case '/actuations': {
        const actuation = this.#parse(message, evidence.actuationSchema);
        if (actuation) this.#joiner.addActuation(actuation);
        else this.#joiner.noteLoss();
      }
    }
  }

  #takeOpening(message: LogMessage): void {
    if (this.reading.settings) {
      this.#doubt('mismatch', 'the log has a second opening');
      return;
    }
    const version = this.#parse(message, evidence.versionSchema)?.format_version;
    if (version === undefined) return;
    if (version > RECORD_FORMAT_VERSION) {
      throw new UsageError(
        `cannot read ${this.#path}: its format is version ${version}, and this baudguard reads up to ` +
          `version ${RECORD_FORMAT_VERSION}; upgrade baudguard`,
      );
    }
    this.reading.settings = this.#parse(message, evidence.settingsSchema);
  }

  #takeCycleNumber(number: number | undefined): void {
    if (number === undefined) return;
    const last = this.#lastCycleNumber;
    if (last !== undefined && number !== last + 1) {
      this.#doubt('gap', `the guard's count of cycles jumps from ${last} to ${number}`);
    }
    this.#lastCycleNumber = number;
  }

  #parse<T>({ topic, timeNs, data }: LogMessage, schema: z.ZodType<T>): T | undefined {
    let fault;
    try {
      const result = schema.safeParse(parseJson(data));
      if (result.success) return result.data;
      fault = `has no valid ${result.error.issues[0]?.path.join('.') || 'content'}`;
    } catch {
      fault = 'is not JSON';
    }
    this.#doubt('invalid_record', `the record on ${topic} at ${String(timeNs)} ns ${fault}`);
    return undefined;
  }

  #doubt(kind: Doubt['kind'], message: string): void {
    const known = this.reading.doubts.find((doubt) => doubt.kind === kind);
    if (known) known.count++;
    else this.reading.doubts.push({ kind, message, count: 1 });
  }
}
