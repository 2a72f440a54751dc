import { common } from 'node-mavlink';
import { build, type Received } from './codec.js';
import type { Port } from './port.js';

export interface Parameter {
  type: 'real' | 'integer';
  value: number;
}

export const real = (value: number): Parameter => ({ type: 'real', value });
export const integer = (value: number): Parameter => ({ type: 'integer', value });

/** Numbered parameters such as RC5_MIN, from `first` to `last`. */
export function numbered<Name extends string>(
  [first, last]: [number, number],
  entry: (number: number) => [Name, Parameter],
): Record<Name, Parameter> {
  const entries = Array.from({ length: last - first + 1 }, (_, index) => entry(first + index));
  return Object.fromEntries(entries) as Record<Name, Parameter>;
}

/** How an integer travels in PARAM_VALUE's float: PX4 copies its bytes, ArduPilot converts its value. */
export type IntegerEncoding = 'bytewise' | 'cast';

const WIRE_TYPES = { real: common.MavParamType.REAL32, integer: common.MavParamType.INT32 };

/** An autopilot's parameters, and the protocol that reads, lists and sets them. They outlast a reboot. */
export class Parameters<Name extends string = string> {
  readonly #port: Port;
  readonly #encoding: IntegerEncoding;
  readonly #table: Map<string, Parameter>;

  constructor(port: Port, encoding: IntegerEncoding, defaults: Record<Name, Parameter>) {
    this.#port = port;
    this.#encoding = encoding;
    this.#table = new Map(Object.entries<Parameter>(defaults));
  }

  get(name: Name): number {
    return this.#find(name).value;
  }

  set(name: string, value: number): void {
    const { type } = this.#find(name);
    this.#table.set(name, { type, value: type === 'integer' ? value | 0 : value });
  }

  receive({ message, payload }: Received): void {
    if (message instanceof common.ParamRequestList) {
      for (const name of this.#table.keys()) this.#send(name);
    } else if (message instanceof common.ParamRequestRead) {
      const name = message.paramIndex < 0 ? message.paramId : [...this.#table.keys()][message.paramIndex];
      if (name !== undefined && this.#table.has(name)) this.#send(name);
    } else if (message instanceof common.ParamSet && this.#table.has(message.paramId)) {
      const { type } = this.#find(message.paramId);
      // PX4 drops a value of the wrong type without an answer.
      if (this.#encoding === 'bytewise' && message.paramType !== WIRE_TYPES[type]) return;
      const value = this.#isBytewise(type) ? payload.readInt32LE(0) : message.paramValue;
      if (Number.isFinite(value)) this.set(message.paramId, value);
      this.#send(message.paramId);
    }
  }

  #find(name: string): Parameter {
    const parameter = this.#table.get(name);
    if (!parameter) throw new RangeError(`The simulated autopilot has no parameter ${name}`);
    return parameter;
  }

  #isBytewise(type: Parameter['type']): boolean {
    return type === 'integer' && this.#encoding === 'bytewise';
  }

  #send(name: string): void {
    const { type, value } = this.#find(name);
    const message = build(common.ParamValue, {
      paramId: name,
      paramValue: value,
      paramType: WIRE_TYPES[type],
      paramCount: this.#table.size,
      paramIndex: [...this.#table.keys()].indexOf(name),
    });
    const integerBytes = Buffer.alloc(4);
    integerBytes.writeInt32LE(value | 0);
    this.#port.send(message, this.#isBytewise(type) ? integerBytes : undefined);
  }
}
