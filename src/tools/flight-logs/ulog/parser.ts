// PX4's ULog: a header, then messages that each begin with their size and a letter for their type.
import { parseMessageDefinition, type MessageDefinition } from '@foxglove/ulog';
import { minimal } from '../../../kernel/mavlink/dialect.js';
import { ROTORS } from '../../../kernel/mavlink/rotors.js';
import { UsageError } from '../../../schema/usage-error.js';
import type { Emit, RecordParser, Selection } from '../entry.js';
import { StrayStamps } from '../stray-stamps.js';
import { Thinning } from '../thinning.js';
import { Layout } from './layout.js';
import { TimeOrder } from './time-order.js';
import { STATE_TOPICS, Topics } from './topics.js';

export const ULOG_MAGIC = 'ULog\x01\x12\x35';

const FILE_HEADER_BYTES = 16;
const HEADER_BYTES = 3;
const ID_BYTES = 2;
const DATA_APPENDED_FLAG = 1n;
const STRAY_S = 5;
/** After damage, a message is believed only if its stamp is this near the last good one. */
const RESUME_WITHIN_US = 600e6;
/** A shorter dropout loses no more than a sample of each topic. */
const GAP_DROPOUT_MS = 100;
/** Several times what any firmware has. */
const MAX_DEFINITIONS = 4096;

interface Subscription {
  topic: string;
  instance: number;
  /** Undefined if its definition is missing or makes no sense. */
  layout: Layout | undefined;
}

const isType = (byte: number) => byte >= 0x41 && byte <= 0x5a;

export class UlogParser implements RecordParser {
  readonly #emit: Emit;
  readonly #order: TimeOrder;
  readonly #stamps: StrayStamps;
  readonly #thinning: Thinning<number>;
  readonly #topics: Topics;
  readonly #definitions = new Map<string, MessageDefinition>();
  readonly #layouts = new Map<string, Layout | undefined>();
  readonly #subscriptions = new Map<number, Subscription>();
  readonly #dropouts = { count: 0, totalMs: 0 };
  #startUs: number | undefined;

  constructor(emit: Emit, { thinToS = 0, readsImu = false }: Selection = {}) {
    this.#topics = new Topics(readsImu);
    this.#thinning = new Thinning(thinToS);
    this.#emit = emit;
    this.#order = new TimeOrder(emit);
    this.#stamps = new StrayStamps(STRAY_S, (entry) => this.#order.push(entry));
  }

  take(bytes: Buffer, start: number, inStep: boolean): number | 'incomplete' | 'damaged' {
    if (this.#startUs === undefined) return this.#takeFileHeader(bytes.subarray(start));
    if (start + HEADER_BYTES > bytes.length) return 'incomplete';
    const typeByte = bytes.readUInt8(start + 2);
    const type = String.fromCharCode(typeByte);
    if (!isType(typeByte) || !(inStep || 'FAD'.includes(type))) return 'damaged';
    const end = start + HEADER_BYTES + bytes.readUInt16LE(start);
    if (end > bytes.length) return 'incomplete';
    // There is no checksum. A message that lost bytes shows by what follows it.
    if (!isType(bytes[end + 2] ?? typeByte)) return 'damaged';
    return this.#takeMessage(type, bytes.subarray(start + HEADER_BYTES, end), inStep)
      ? end - start
      : 'damaged';
  }

  end(): void {
    this.#order.flush();
    const { count, totalMs } = this.#dropouts;
    if (count === 0) return;
    const times = count === 1 ? 'once' : `${count} times`;
    this.#emit({ type: 'warning', message: `the logger dropped data ${times}, for ${totalMs} ms in all` });
  }

  #takeFileHeader(bytes: Buffer): number | 'incomplete' {
    if (bytes.length < FILE_HEADER_BYTES) return 'incomplete';
    this.#startUs = Number(bytes.readBigUInt64LE(8));
    this.#emit({ type: 'vehicle', autopilot: 'px4', mavType: minimal.MavType.GENERIC_MULTIROTOR });
    this.#emit({ type: 'samples', stampUs: this.#startUs, samples: [] });
    return FILE_HEADER_BYTES;
  }

  /** Returns whether the message makes sense. The format tells readers to pass over unknown types. */
  #takeMessage(type: string, body: Buffer, inStep: boolean): boolean {
    switch (type) {
      case 'B':
        if (this.#definitions.size > 0 || body.length < 16) return false;
        if ((body.readBigUInt64LE(8) & ~DATA_APPENDED_FLAG) === 0n) return true;
        throw new UsageError('it uses a ULog feature that this version cannot read; upgrade baudguard');
      case 'F':
        return this.#define(body.toString('latin1'));
      case 'P':
        return this.#takeParameter(body);
      case 'A':
        return this.#subscribe(body);
      case 'D':
        return this.#takeData(body, inStep);
      case 'O':
        return this.#takeDropout(body);
      default:
        return true;
    }
  }

  #define(text: string): boolean {
    const definition = /^\w+:[\w [\];]+$/.test(text) ? parseMessageDefinition(text) : undefined;
    if (!definition || this.#definitions.size >= MAX_DEFINITIONS) return false;
    this.#definitions.set(definition.name, definition);
    return true;
  }

  #takeParameter(body: Buffer): boolean {
    const valueStart = 1 + (body[0] ?? 0);
    if (body.length !== valueStart + 4) return false;
    if (body.toString('latin1', 1, valueStart) === 'int32_t MAV_TYPE') {
      const mavType = body.readInt32LE(valueStart);
      this.#emit({ type: 'vehicle', autopilot: 'px4', mavType });
      this.#topics.takeRotors(ROTORS.get(mavType) ?? 0);
    }
    return true;
  }

  #subscribe(body: Buffer): boolean {
    const topic = body.toString('latin1', 1 + ID_BYTES);
    if (!/^\w{1,128}$/.test(topic)) return false;
    const layout = this.#layoutOf(topic);
    this.#subscriptions.set(body.readUInt16LE(1), { topic, instance: body.readUInt8(0), layout });
    return true;
  }

  #layoutOf(topic: string): Layout | undefined {
    const definition = this.#definitions.get(topic);
    if (definition && !this.#layouts.has(topic)) {
      try {
        this.#layouts.set(topic, new Layout(definition, this.#definitions));
      } catch {
        this.#layouts.set(topic, undefined);
      }
    }
    return this.#layouts.get(topic);
  }

  #takeData(body: Buffer, inStep: boolean): boolean {
    const subscription = body.length < ID_BYTES ? undefined : this.#subscriptions.get(body.readUInt16LE(0));
    if (!subscription) return false;
    const { topic, instance, layout } = subscription;
    if (!layout) return inStep;
    const sizeBytes = body.length - ID_BYTES;
    if (sizeBytes < layout.sizeBytes.least || sizeBytes > layout.sizeBytes.most) return false;
    if (inStep && !this.#topics.reads(topic)) return true;

    const row = layout.rowIn(body.subarray(ID_BYTES));
    // The log opens with each topic's last message, however old.
    const stampUs = Math.max(row.get('timestamp'), this.#startUs ?? 0);
    if (!inStep && !(Math.abs(stampUs - (this.#stamps.lastUs ?? stampUs)) <= RESUME_WITHIN_US)) return false;
    if (!STATE_TOPICS.has(topic) && !this.#thinning.keeps(body.readUInt16LE(0), stampUs)) return true;
    const samples = Number.isInteger(stampUs) ? this.#topics.samplesIn(topic, instance, row) : [];
    if (samples.length > 0) this.#stamps.push({ type: 'samples', stampUs, samples });
    return true;
  }

  #takeDropout(body: Buffer): boolean {
    if (body.length !== 2) return false;
    const durationMs = body.readUInt16LE(0);
    this.#dropouts.count++;
    this.#dropouts.totalMs += durationMs;
    const stampUs = this.#stamps.lastUs;
    if (stampUs !== undefined && durationMs >= GAP_DROPOUT_MS) {
      // In its middle, so that messages which were merely late sort before it.
      this.#order.push({ type: 'gap', stampUs: stampUs + durationMs * 500 });
    }
    return true;
  }
}
