// Small logs of each format, written from the formats' descriptions and not with the readers' code.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LogEntry } from '../../../src/tools/flight-logs/entry.js';
import { formatOf, readEntries } from '../../../src/tools/flight-logs/formats.js';
import { scratchFolder } from '../../runtime/links/far-ends.js';

export function saved(bytes: Uint8Array | string, name = 'log'): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, bytes);
  return path;
}

export async function read(bytes: Buffer, thinToS = 0) {
  const path = saved(bytes);
  const format = await formatOf(path, bytes.length);
  if (format === 'mcap') throw new Error('not for this reader');
  const entries: LogEntry[] = [];
  for await (const batch of readEntries(path, format, { sizeBytes: bytes.length, thinToS }))
    entries.push(...batch);
  return { format, ...sorted(entries) };
}

export function sorted(entries: LogEntry[]) {
  const samples = entries.flatMap((entry) => (entry.type === 'samples' ? entry.samples : []));
  return {
    entries,
    samples,
    ofType: (type: string) => samples.filter((sample) => sample.type === type),
    frames: entries.filter((entry) => entry.type === 'frame'),
    vehicle: entries.findLast((entry) => entry.type === 'vehicle'),
    warnings: entries.flatMap((entry) => (entry.type === 'warning' ? [entry.message] : [])),
  };
}

export function tlogRecord(stampS: number, frame: Uint8Array): Buffer {
  const stamp = Buffer.alloc(8);
  stamp.writeBigUInt64BE(BigInt(Math.round(stampS * 1e6)));
  return Buffer.concat([stamp, frame]);
}

type Values = Record<string, number | number[] | string>;
const littleEndian = (array: ArrayBufferView) => Buffer.from(array.buffer);
const u8 = (value: number) => Buffer.of(value);
const u16 = (value: number) => littleEndian(Uint16Array.of(value));
const u32 = (value: number) => littleEndian(Uint32Array.of(value));
const u64 = (value: number) => littleEndian(BigUint64Array.of(BigInt(Math.round(value))));
const f32 = (value: number) => littleEndian(Float32Array.of(value));
const f64 = (value: number) => littleEndian(Float64Array.of(value));

export function ulogMessage(type: string, ...parts: (Buffer | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([u16(body.length), Buffer.from(type), body]);
}

/** Defines and subscribes each topic as it is first used. Its fields are doubles, after the timestamp. */
export class Ulog {
  readonly parts: Buffer[];
  readonly #ids = new Map<string, number>();

  constructor(startS = 0, mavType = 2) {
    const key = 'int32_t MAV_TYPE';
    this.parts = [
      Buffer.concat([Buffer.from('ULog\x01\x12\x35\x01'), u64(startS * 1e6)]),
      ulogMessage('B', Buffer.alloc(40)),
      ulogMessage('P', u8(key.length), key, u32(mavType)),
    ];
  }

  add(topic: string, stampS: number, values: Record<string, number | number[]>, instance = 0): this {
    const key = `${topic}/${instance}`;
    if (!this.#ids.has(key)) {
      const fields = Object.entries(values).map(
        ([name, value]) => `double${Array.isArray(value) ? `[${value.length}]` : ''} ${name};`,
      );
      this.parts.push(
        ulogMessage('F', `${topic}:uint64_t timestamp;${fields.join('')}`),
        ulogMessage('A', u8(instance), u16(this.#ids.size), topic),
      );
      this.#ids.set(key, this.#ids.size);
    }
    const numbers = Object.values(values).flat().map(f64);
    this.parts.push(ulogMessage('D', u16(this.#ids.get(key)!), u64(stampS * 1e6), ...numbers));
    return this;
  }

  get bytes(): Buffer {
    return Buffer.concat(this.parts);
  }
}

const text = (size: number) => (value: string) => Buffer.concat([Buffer.from(value)], size);
const DATAFLASH_TYPES = {
  B: u8,
  H: u16,
  I: u32,
  Q: u64,
  f: f32,
  c: (value: number) => u16(Math.round(value * 100)),
  e: (value: number) => u32(Math.round(value * 100)),
  L: (value: number) => u32(Math.round(value * 1e7)),
  n: text(4),
  N: text(16),
  Z: text(64),
} as Record<string, (value: unknown) => Buffer>;

function dataflashRecord(id: number, format: string, values: unknown[]): Buffer {
  const fields = values.map((value, index) => DATAFLASH_TYPES[format[index]](value));
  return Buffer.concat([Buffer.of(0xa3, 0x95, id), ...fields]);
}

export class Dataflash {
  readonly parts = [
    dataflashRecord(0x80, 'BBnNZ', [0x80, 89, 'FMT', 'BBnNZ', 'Type,Length,Name,Format,Columns']),
  ];
  readonly #names: string[] = [];

  add(name: string, format: string, values: Values): this {
    const isNew = !this.#names.includes(name);
    if (isNew) this.#names.push(name);
    const id = this.#names.indexOf(name);
    const record = dataflashRecord(id, format, Object.values(values));
    const columns = Object.keys(values).join();
    if (isNew) this.parts.push(dataflashRecord(0x80, 'BBnNZ', [id, record.length, name, format, columns]));
    this.parts.push(record);
    return this;
  }

  get bytes(): Buffer {
    return Buffer.concat(this.parts);
  }
}

export { f32, u8, u16, u64 };
