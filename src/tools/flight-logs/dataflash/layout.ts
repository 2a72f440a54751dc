import { rowOf, type Row } from '../row.js';

export const HEADER_BYTES = 3;

type Type = readonly [sizeBytes: number, read?: (bytes: Buffer, at: number) => number];

/** The format characters of AP_Logger/LogStructure.h. Text, arrays and half floats are not numbers to us. */
const TYPES: Partial<Record<string, Type>> = {
  a: [64],
  b: [1, (bytes, at) => bytes.readInt8(at)],
  B: [1, (bytes, at) => bytes.readUInt8(at)],
  M: [1, (bytes, at) => bytes.readUInt8(at)],
  h: [2, (bytes, at) => bytes.readInt16LE(at)],
  H: [2, (bytes, at) => bytes.readUInt16LE(at)],
  i: [4, (bytes, at) => bytes.readInt32LE(at)],
  I: [4, (bytes, at) => bytes.readUInt32LE(at)],
  q: [8, (bytes, at) => Number(bytes.readBigInt64LE(at))],
  Q: [8, (bytes, at) => Number(bytes.readBigUInt64LE(at))],
  g: [2],
  f: [4, (bytes, at) => bytes.readFloatLE(at)],
  d: [8, (bytes, at) => bytes.readDoubleLE(at)],
  c: [2, (bytes, at) => bytes.readInt16LE(at) / 100],
  C: [2, (bytes, at) => bytes.readUInt16LE(at) / 100],
  e: [4, (bytes, at) => bytes.readInt32LE(at) / 100],
  E: [4, (bytes, at) => bytes.readUInt32LE(at) / 100],
  L: [4, (bytes, at) => bytes.readInt32LE(at) / 1e7],
  n: [4],
  N: [16],
  Z: [64],
};

export interface DataflashRow extends Row {
  /** Empty if there is no such field. */
  text(field: string): string;
}

/** Where each field of one kind of record lies, as its FMT record tells. */
export class Layout {
  readonly name: string;
  /** With the header. */
  readonly sizeBytes: number;
  readonly #fields = new Map<string, { type: Type; offset: number }>();

  constructor(name: string, sizeBytes: number, format: string, columns: string) {
    this.name = name;
    this.sizeBytes = sizeBytes;
    let offset = HEADER_BYTES;
    for (const [index, column] of columns.split(',').entries()) {
      const type = TYPES[format.charAt(index)];
      if (!type || offset + type[0] > sizeBytes) break;
      this.#fields.set(column, { type, offset });
      offset += type[0];
    }
  }

  rowAt(bytes: Buffer, start: number): DataflashRow {
    const row = rowOf((name) => {
      const field = this.#fields.get(name);
      return field?.type[1]?.(bytes, start + field.offset);
    });
    const text = (name: string) => {
      const field = this.#fields.get(name);
      if (!field) return '';
      const at = start + field.offset;
      return bytes.toString('latin1', at, at + field.type[0]).split('\0', 1)[0] ?? '';
    };
    return Object.assign(row, { text });
  }
}
