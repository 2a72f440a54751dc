// @foxglove/ulog parses the definitions and the values. Its `ULog` class is not used, because it keeps an
// index of every message in memory and gives up at the first damage.
import { fieldSize, parseBasicFieldValue, type Field, type MessageDefinition } from '@foxglove/ulog';
import { rowOf, type Row } from '../row.js';

const MAX_MESSAGE_BYTES = 0xffff;
/** No array that is read has more. */
const MAX_ITEMS = 16;

/** Where each number of a topic lies. An array's items are named as pyulog names them: `q[0]`. */
export class Layout {
  /** The logger leaves trailing padding off, so a message has either size. */
  readonly sizeBytes: { least: number; most: number };
  readonly #fields = new Map<string, { scalar: Field; offset: number }>();

  /** @throws If the definition refers to a type that is missing, or to itself, or is too large. */
  constructor(definition: MessageDefinition, definitions: Map<string, MessageDefinition>) {
    let [offset, least] = [0, 0];
    for (const field of definition.fields) {
      const [size, count] = [fieldSize(field, definitions), field.arrayLength ?? 1];
      if (!(offset + size * count <= MAX_MESSAGE_BYTES)) throw new Error(`${definition.name} is too large`);
      if (!field.name.startsWith('_padding')) {
        least = offset + size * count;
        if (!field.isComplex && field.type !== 'char') this.#add(field, offset, size);
      }
      offset += size * count;
    }
    this.sizeBytes = { least, most: offset };
  }

  rowIn(data: Uint8Array): Row {
    const view = new DataView(data.buffer, data.byteOffset, data.length);
    return rowOf((name) => {
      const field = this.#fields.get(name);
      return field && Number(parseBasicFieldValue(field.scalar, view, field.offset));
    });
  }

  #add({ name, type, arrayLength }: Field, offset: number, size: number): void {
    const scalar = { name, type, isComplex: false };
    if (arrayLength === undefined) this.#fields.set(name, { scalar, offset });
    for (let index = 0; index < Math.min(arrayLength ?? 0, MAX_ITEMS); index++) {
      this.#fields.set(`${name}[${index}]`, { scalar, offset: offset + index * size });
    }
  }
}
