// The JSON of each message of a record.
import { blankSecrets } from '../kernel/mavlink/secrets.js';
import type { FrameEntry, Location, LogRecord, MessageOf } from '../schema/records.js';

export { CHANNELS } from './generated/channels.js';

const NS_PER_S = 1e9;
const COVARIANCE_UNKNOWN = 0;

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
