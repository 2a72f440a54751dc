import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { readEntries } from '../../../record/reader.js';
import { loadZstd } from '../../../record/zstd.js';
import { UsageError } from '../../../schema/usage-error.js';
import { FlightSummary } from '../../report/summary.js';
import { EXPORT_LIBRARY, writerInto } from '../mcap-output.js';
import { ENTRY_TYPES, SCHEMA_OF_TOPIC, Translator } from './messages.js';

export const LAYOUT_PATH = fileURLToPath(new URL('../../../../config/foxglove-layout.json', import.meta.url));

const SCHEMAS = createRequire(import.meta.url)('@foxglove/schemas/jsonschema.js') as Record<string, object>;

/** A flight as an MCAP file of Foxglove's own schemas. The record is read twice, in bounded memory. */
export async function* foxgloveLogOf(path: string): AsyncGenerator<Uint8Array> {
  const flight = await FlightSummary.read(path);
  if (flight.cycles === 0)
    throw new UsageError(`${path} holds no flight, so there is nothing for Foxglove to draw`);
  const written: Uint8Array[] = [];
  const writer = writerInto(written, await loadZstd());
  await writer.start({ profile: '', library: EXPORT_LIBRARY });
  const [schemaIds, channelIds] = [new Map<string, number>(), new Map<string, number>()];
  for (const [topic, name] of Object.entries(SCHEMA_OF_TOPIC)) {
    const schema = {
      name: `foxglove.${name}`,
      encoding: 'jsonschema',
      data: Buffer.from(JSON.stringify(SCHEMAS[name])),
    };
    const schemaId = schemaIds.get(name) ?? (await writer.registerSchema(schema));
    schemaIds.set(name, schemaId);
    channelIds.set(
      topic,
      await writer.registerChannel({ topic, schemaId, messageEncoding: 'json', metadata: new Map() }),
    );
  }

  const translator = new Translator(flight);
  for await (const entries of readEntries(path, ENTRY_TYPES)) {
    for (const { topic, time, content } of translator.messagesOf(entries)) {
      const logTime = BigInt(time.sec) * 1_000_000_000n + BigInt(time.nsec);
      const data = Buffer.from(JSON.stringify(content));
      await writer.addMessage({
        channelId: channelIds.get(topic) ?? 0,
        sequence: 0,
        logTime,
        publishTime: logTime,
        data,
      });
    }
    yield* written.splice(0);
  }
  await writer.end();
  yield* written;
}
