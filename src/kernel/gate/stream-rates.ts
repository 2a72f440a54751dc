// What an agent may ask of the autopilot's streams, which share one link with the guard's own.
import { decode } from '../mavlink/codec.js';
import { common, MESSAGES, minimal } from '../mavlink/dialect.js';
import { CHECKSUM_BYTES, HEADER_BYTES } from '../mavlink/frame.js';
import type { Request } from '../mavlink/request.js';

/** `answer`: the guard keeps the stream at its own rate, which is more than was asked for. */
export type RateVerdict = 'pass' | 'answer' | 'guard_needs_the_stream' | 'too_much_telemetry';

export interface RateFacts {
  /** What the guard needs, by message id. */
  neededHz: ReadonlyMap<number, number>;
  /** What agents have asked for, by message id. */
  asked: Partial<Record<number, { hz: number }>>;
  /** A legacy request lowers the guard's streams until the next cycle, so only so many may. */
  mayInterrupt: boolean;
}

const MAX_HZ = 250;
/** MAV_DATA_STREAM_ALL is some forty messages. */
const [ALL_STREAMS, MAX_ALL_HZ] = [0, 100];
/** Two IMU streams at 200 Hz fit, and so does the whole in what PX4 allows itself at 921600 baud. */
const MAX_BYTES_PER_S = 32_000;
const HEARTBEAT_INTERVAL_US = 1e6;

function bytesPerS(messageId: number, hz: number): number {
  return hz * (HEADER_BYTES[2] + (MESSAGES.get(messageId)?.PAYLOAD_LENGTH ?? 0) + CHECKSUM_BYTES);
}

/** 0 for a request that stops the stream, or goes back to the autopilot's own rate. */
export const hzOf = (intervalUs: number): number => (intervalUs > 0 ? 1e6 / intervalUs : 0);

export function judgeRate({ frame, command }: Request, facts: RateFacts): RateVerdict {
  if (!command) {
    const { reqStreamId, reqMessageRate } = decode(common.RequestDataStream, frame);
    if (reqMessageRate > (reqStreamId === ALL_STREAMS ? MAX_ALL_HZ : MAX_HZ)) return 'too_much_telemetry';
    return facts.mayInterrupt ? 'pass' : 'guard_needs_the_stream';
  }
  const [messageId, intervalUs] = command.params;
  const hz = hzOf(intervalUs);
  const isStopped = intervalUs < 0 || intervalUs > HEARTBEAT_INTERVAL_US;
  if (messageId === minimal.Heartbeat.MSG_ID && isStopped) return 'guard_needs_the_stream';
  if (hz < (facts.neededHz.get(messageId) ?? 0)) return 'answer';

  const others = Object.entries(facts.asked).filter(([id]) => Number(id) !== messageId);
  const load = others.reduce((sum, [id, asked]) => sum + bytesPerS(Number(id), asked?.hz ?? 0), 0);
  return hz <= MAX_HZ && load + bytesPerS(messageId, hz) <= MAX_BYTES_PER_S ? 'pass' : 'too_much_telemetry';
}
