// The record's channels, and the JSON of each message.
import { createRequire } from 'node:module';
import { z } from 'zod';
import { blankSecrets } from '../kernel/mavlink/secrets.js';
import { TOPIC_SCHEMAS } from '../schema/records.js';
import type { FrameEntry, Location, LogRecord, MessageOf } from '../schema/records.js';
import { GAP_TOPIC, OPENING_TOPIC, SEAL_TOPIC, gapSchema, openingSchema, sealSchema } from './format.js';
import { FRAMES_TOPIC, frameGroupSchema } from './frames.js';
import type { JsonChannel } from './mcap-writer.js';

// An import would have Node scan the whole package for its exports, and keep the memory that this takes.
const { LocationFix } = createRequire(import.meta.url)('@foxglove/schemas/jsonschema.js') as {
  LocationFix: object;
};

const NS_PER_S = 1e9;
const COVARIANCE_UNKNOWN = 0;

const OWN_SCHEMAS = {
  [OPENING_TOPIC]: openingSchema,
  [GAP_TOPIC]: gapSchema,
  [SEAL_TOPIC]: sealSchema,
  ...TOPIC_SCHEMAS,
  [FRAMES_TOPIC]: frameGroupSchema,
};

export const CHANNELS: readonly JsonChannel[] = [
  ...Object.entries(OWN_SCHEMAS).map(([topic, schema]) => ({
    topic,
    schemaName: `baudguard${topic.replaceAll('/', '.')}`,
    jsonSchema: z.toJSONSchema(schema, { target: 'draft-7' }),
  })),
  { topic: '/vehicle/location', schemaName: 'foxglove.LocationFix', jsonSchema: LocationFix },
];

/** One record as JSON. A frame is stored inside a group. */
export function toJson(record: LogRecord): string {
  switch (record.topic) {
    case '/mavlink/frames':
      return JSON.stringify(spellFrame(record.message));
    case '/vehicle/location':
      return JSON.stringify(locationFix(record.timeNs, record.message));
    default:
      return JSON.stringify(record.message);
  }
}

export function spellFrame({
  link,
  to,
  verdict,
  reason,
  dfid,
  bytes,
}: FrameEntry): MessageOf<'/mavlink/frames'> {
  return { link, to, verdict, reason, dfid, hex: Buffer.from(blankSecrets(bytes)).toString('hex') };
}

function locationFix(timeNs: number, location: Location): object {
  return {
    timestamp: { sec: Math.floor(timeNs / NS_PER_S), nsec: timeNs % NS_PER_S },
    frame_id: 'vehicle',
    latitude: location.latitudeDeg,
    longitude: location.longitudeDeg,
    altitude: location.altitudeAmslM,
    position_covariance: [0, 0, 0, 0, 0, 0, 0, 0, 0],
    position_covariance_type: COVARIANCE_UNKNOWN,
  };
}
