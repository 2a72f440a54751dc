// The form of a message's definition, and what the tables in generated/ are made with.

export interface Field {
  /** As MAVLink's XML has it, and as the decoded message does. */
  readonly source: string;
  readonly name: string;
  /** The C type. That of an array ends in `[]`. */
  readonly type: string;
  readonly offset: number;
  /** Of one element, in bytes. */
  readonly size: number;
  /** 0: not an array. */
  readonly length: number;
  readonly extension: boolean;
}

export interface MessageDefinition {
  readonly MSG_ID: number;
  readonly MSG_NAME: string;
  /** MAVLink's CRC_EXTRA. */
  readonly MAGIC_NUMBER: number;
  readonly PAYLOAD_LENGTH: number;
  readonly FIELDS: readonly Field[];
}

/** A message's fields. Enums are plain numbers, because the wire can carry any value. */
export type Fields<T> = { [K in keyof T]: T[K] extends number ? number : T[K] };

/** A message of the tables, such as `common.Attitude`. */
export class Message<T> implements MessageDefinition {
  readonly MSG_NAME: string;
  readonly MSG_ID: number;
  readonly MAGIC_NUMBER: number;
  readonly PAYLOAD_LENGTH: number;
  /** From a payload that is zero-filled to its full length. */
  readonly read: (payload: DataView) => T;
  /** They stay text until they are asked for, as those of most messages never are. */
  #fields: string | readonly Field[];

  constructor(name: string, id: number, crcExtra: number, bytes: number, fields: string, read: Reader) {
    [this.MSG_NAME, this.MSG_ID, this.MAGIC_NUMBER, this.PAYLOAD_LENGTH] = [name, id, crcExtra, bytes];
    this.read = read as (payload: DataView) => T;
    this.#fields = fields;
  }

  get FIELDS(): readonly Field[] {
    if (typeof this.#fields === 'string') this.#fields = this.#fields.split(',').filter(Boolean).map(fieldIn);
    return this.#fields;
  }
}

type Reader = (payload: DataView) => object;

function fieldIn(text: string): Field {
  const [source = '', name = '', type = '', ...numbers] = text.split(' ');
  const [offset = 0, size = 0, length = 0, extension] = numbers.map(Number);
  return { source, name, type, offset, size, length, extension: extension === 1 };
}

/** As TypeScript's own: a name gives its number, and a number its name. */
export function enumOf<T extends object>(numbers: Record<keyof T & string, number>): T {
  const names = Object.entries<number>(numbers).map(([name, number]) => [number, name] as const);
  return { ...Object.fromEntries(names), ...numbers } as T;
}

const textDecoder = new TextDecoder();

export function textAt(payload: DataView, offset: number, length: number): string {
  const text = new Uint8Array(payload.buffer, payload.byteOffset + offset, length);
  return textDecoder.decode(text.includes(0) ? text.subarray(0, text.indexOf(0)) : text);
}

export function arrayOf<T>(length: number, itemAt: (index: number) => T): T[] {
  const items = [];
  for (let index = 0; index < length; index++) items.push(itemAt(index));
  return items;
}
