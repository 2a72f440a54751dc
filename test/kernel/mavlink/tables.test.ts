import { ardupilotmega, common, MavLinkProtocolV2, minimal, standard } from 'node-mavlink';
import { expect, it } from 'vitest';
import { MESSAGES } from '../../../src/kernel/mavlink/dialect.js';

const SOURCES = [minimal, standard, common, ardupilotmega].flatMap(({ REGISTRY }) => Object.values(REGISTRY));
/** Printable, so that text reads the same as Latin-1 and as UTF-8. */
const PAYLOAD = Buffer.from(Array.from({ length: 255 }, (_, index) => 33 + ((index * 7) % 90)));

it('defines and reads every message as mavlink-mappings and node-mavlink do', () => {
  for (const source of SOURCES) {
    const { MSG_ID, MSG_NAME, MAGIC_NUMBER, PAYLOAD_LENGTH, FIELDS } = source;
    const message = MESSAGES.get(MSG_ID)!;
    expect(message).toMatchObject({ MSG_NAME, MAGIC_NUMBER, PAYLOAD_LENGTH });
    expect(FIELDS, MSG_NAME).toMatchObject(message.FIELDS);
    const read = message.read(new DataView(PAYLOAD.buffer, PAYLOAD.byteOffset));
    expect(read, MSG_NAME).toEqual({ ...new MavLinkProtocolV2().data(PAYLOAD, source) });
  }
});
