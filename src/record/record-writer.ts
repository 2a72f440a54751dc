import type { LogRecord } from '../schema/records.js';
import { spellFrame, toJson } from './channels.js';
import { FRAMES_TOPIC } from './format.js';
import type { FrameGroup } from './frames.js';
import type { McapWriter } from './mcap-writer.js';

const MAX_GROUP_FRAMES = 64;

/** Turns records into the messages of one file. Neighbouring frames share a message. */
export class RecordWriter {
  readonly #mcap: McapWriter;
  #frames: FrameGroup['frames'] = [];
  #firstFrameNs = 0;
  #lastFrameNs = 0;

  constructor(mcap: McapWriter) {
    this.#mcap = mcap;
  }

  get sizeBytes(): number {
    return this.#mcap.sizeBytes;
  }

  get pendingBytes(): number {
    return this.#mcap.pendingBytes;
  }

  addRecord(record: LogRecord): void {
    const { timeNs } = record;
    if (record.topic !== FRAMES_TOPIC) {
      this.addJson(record.topic, timeNs, toJson(record));
      return;
    }
    const frame = spellFrame(record.message);
    if (this.#frames.length >= MAX_GROUP_FRAMES || timeNs < this.#lastFrameNs) this.#endGroup();
    if (this.#frames.length === 0) this.#firstFrameNs = this.#lastFrameNs = timeNs;
    this.#frames.push({ after_ns: timeNs - this.#lastFrameNs, ...frame });
    this.#lastFrameNs = timeNs;
  }

  addJson(topic: string, timeNs: number, json: string): void {
    this.#endGroup();
    this.#mcap.add(topic, BigInt(timeNs), json);
  }

  endChunk(): void {
    this.#endGroup();
    this.#mcap.endChunk();
  }

  end(): void {
    this.#endGroup();
    this.#mcap.end();
  }

  #endGroup(): void {
    if (this.#frames.length === 0) return;
    const group: FrameGroup = { frames: this.#frames };
    this.#frames = [];
    this.#mcap.add(FRAMES_TOPIC, BigInt(this.#firstFrameNs), JSON.stringify(group));
  }
}
