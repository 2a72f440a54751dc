import type { z } from 'zod';
import { GAP_TOPIC, LIBRARY, OPENING_TOPIC, FRAMES_TOPIC } from '../../record/format.js';
import { framesIn, type LoggedFrame } from '../../record/frames.js';
import { parseJson } from '../../record/json.js';
import type { ReadEvent } from '../../record/mcap-reader.js';
import type { LogMessage } from '../../record/message.js';
import { checkFormatVersion } from '../../record/versions.js';
import type { Doubts } from '../doubts.js';
import { seconds } from '../wording.js';
import { type Governance, GOVERNANCE_SCHEMAS } from './governance.js';
import { CycleJoiner, type JoinedCycle } from './joiner.js';
import * as records from './records.js';

const BEYOND_GHOST = [FRAMES_TOPIC, '/predictions/outcomes', '/decisions', ...GOVERNANCE_SCHEMAS.keys()];

/** Told of a log's content. In a log with an opening, that is in the order in which it happened. */
export interface Listener {
  cycle(cycle: JoinedCycle): void;
  frame(frame: LoggedFrame): void;
  governance(record: Governance, timeNs: number): void;
  /** Records may be missing here. */
  loss(): void;
}

/** Turns the events of an MCAP file into cycles and frames, and whatever is unreadable into doubts. */
export class LogReader {
  opening: records.Opening | undefined;
  readonly #path: string;
  readonly #compat: boolean;
  readonly #doubts: Doubts;
  readonly #listener: Listener;
  readonly #joiner: CycleJoiner;
  #isFromRecorder = false;
  #needsOpening = false;
  #hasBegun = false;
  #isPlainJson = true;

  /** `compat`: reads only the topics that Ghost's verdicts depend on, and the opening. */
  constructor(path: string, compat: boolean, doubts: Doubts, listener: Listener) {
    this.#compat = compat;
    this.#path = path;
    this.#doubts = doubts;
    this.#listener = listener;
    this.#joiner = new CycleJoiner(doubts, compat, (cycle) => listener.cycle(cycle));
  }

  /** The log is ours, but its opening has not been read. */
  get isConfigLost(): boolean {
    return this.#needsOpening && !this.opening;
  }

  take(event: ReadEvent): void {
    switch (event.type) {
      case 'header':
        this.#isFromRecorder = event.library === LIBRARY;
        this.#needsOpening ||= this.#isFromRecorder;
        break;
      case 'messages':
        for (const message of event.messages) this.#takeMessage(message);
        break;
      case 'damage':
        this.#lose('damage', `the file is damaged at byte ${event.offset}: ${event.reason}`);
        break;
      case 'end':
        if (event.truncated) this.#joiner.noteLoss();
        this.#joiner.end();
        if (this.isConfigLost) {
          const hint = this.#isFromRecorder
            ? ''
            : '; for an export, verify the original or give --compat ghost';
          this.#doubts.add('gap', `the log's opening, which holds its config, is missing${hint}`);
        }
    }
  }

  #takeMessage(message: LogMessage): void {
    if (this.#compat && BEYOND_GHOST.includes(message.topic)) return;
    switch (message.topic) {
      case OPENING_TOPIC:
        this.#takeOpening(message);
        break;
      case GAP_TOPIC: {
        const loss = this.#parse(message, () => records.lossSchema);
        if (loss) this.#lose('gap', `the recorder lost ${loss.records_lost} records (${loss.cause})`);
        break;
      }
      case FRAMES_TOPIC: {
        const frames = framesIn(message);
        if (frames) for (const frame of frames) this.#listener.frame(frame);
        else this.#refuse(message, 'holds no valid frames');
        break;
      }
      case '/predictions/outcomes': {
        const outcome = this.#parse(message, records.outcomeSchemaFor);
        if (outcome) this.#joiner.outcomes.add(outcome);
        break;
      }
      case '/self_assessment/calibrated': {
        const assessment = this.#parse(message, records.assessmentSchemaFor);
        if (!assessment) break;
        this.#hasBegun = true;
        this.#needsOpening ||= !this.#compat && 'inputs' in assessment.raw_assessment;
        this.#joiner.addAssessment(assessment);
        break;
      }
      case '/decisions': {
        const decision = this.#parse(message, () => records.decisionSchema);
        if (decision) this.#joiner.decisions.add(decision);
        break;
      }
      case '/actuations': {
        const actuation = this.#parse(message, () => records.actuationSchema);
        if (actuation) this.#joiner.actuations.add(actuation);
        // It is the last record of a cycle of ours, and the frames that follow are judged by that cycle.
        if (this.opening) this.#joiner.releaseAll();
        break;
      }
      default: {
        const schema = GOVERNANCE_SCHEMAS.get(message.topic);
        const record = schema && this.#parse(message, () => schema);
        if (record) this.#listener.governance(record, Number(message.timeNs));
      }
    }
  }

  #takeOpening(message: LogMessage): void {
    this.#needsOpening = true;
    if (this.opening ?? this.#hasBegun) {
      this.#doubts.add('mismatch', `the log has an opening in its middle, at ${seconds(message.timeNs)}`);
      return;
    }
    const version = this.#parse(message, () => records.versionSchema)?.format_version;
    if (version === undefined) return;
    checkFormatVersion(this.#path, version);
    this.opening = this.#parse(message, () => records.openingSchema);
  }

  #parse<T>(message: LogMessage, schemaFor: (json: unknown) => z.ZodType<T>): T | undefined {
    // Looking for Python's JSON costs a fifth of parsing, so that waits until a record needs it.
    if (this.#isPlainJson) {
      try {
        const plain: unknown = JSON.parse(message.data.toString());
        return schemaFor(plain).parse(plain);
      } catch {
        this.#isPlainJson = false;
      }
    }
    let json;
    try {
      json = parseJson(message.data);
    } catch {
      this.#refuse(message, 'is not JSON');
      return undefined;
    }
    const { data, error } = schemaFor(json).safeParse(json);
    // Only the start of the path is sure to be a name of ours, and not text from the file.
    if (error) this.#refuse(message, `has no valid ${String(error.issues[0]?.path[0] ?? 'content')}`);
    return data;
  }

  #refuse({ topic, timeNs }: LogMessage, fault: string): void {
    this.#lose('invalid_record', `the record on ${topic} at ${seconds(timeNs)} ${fault}`);
  }

  #lose(kind: 'damage' | 'gap' | 'invalid_record', message: string): void {
    this.#doubts.add(kind, message);
    this.#joiner.noteLoss();
    if (this.opening) this.#joiner.releaseAll();
    this.#listener.loss();
  }
}
