// Asks for the guard's streams as the guard would, counts what comes, and puts the rates back.
import { HEALTHY_SHARE } from '../../kernel/upkeep/requests.js';
import { decode } from '../../kernel/mavlink/codec.js';
import { CMD, common } from '../../kernel/mavlink/dialect.js';
import type { Checklist } from './checklist.js';
import { askEach, type Conversation, nowS, sleep, until } from './conversation.js';

const SETTLE_S = 0.3;
const MEASURE_S = 3;
/** Intervals of SET_MESSAGE_INTERVAL. */
const [OFF, DEFAULT] = [-1, 0];
/** ArduPilot rounds an interval to milliseconds, and may share one among messages. */
const INTERVAL_TOLERANCE = 0.2;

export interface Traffic {
  hz: (messageId: number) => number;
  bytesPerS: number;
}

/** Counts from now until the returned function is called. */
export function countTraffic(conversation: Conversation): () => Traffic {
  const [startS, startBytes] = [nowS(), conversation.receivedBytes];
  const counts = new Map<number, number>();
  const stop = conversation.listen(({ messageId }) =>
    counts.set(messageId, (counts.get(messageId) ?? 0) + 1),
  );
  return () => {
    stop();
    const durationS = nowS() - startS;
    return {
      hz: (messageId) => (counts.get(messageId) ?? 0) / durationS,
      bytesPerS: (conversation.receivedBytes - startBytes) / durationS,
    };
  };
}

/** Only a stream's default can have no limit. */
function intervalThatRestores(reportedUs: number | undefined, checklist: Checklist): number {
  if (reportedUs === undefined) return DEFAULT;
  if (reportedUs > 0) return reportedUs;
  return checklist.negativeIntervalIsUnlimited && reportedUs < 0 ? DEFAULT : OFF;
}

/** Only streams that were slow `before` are touched. `unrestored` are those not confirmed to be as they were. */
export async function tryStreams(
  conversation: Conversation,
  streamsHz: ReadonlyMap<number, number>,
  checklist: Checklist,
  before: Traffic,
  stop: AbortSignal,
): Promise<{ traffic: Traffic; unrestored: number[] }> {
  const slow = [...streamsHz].filter(([id, hz]) => before.hz(id) < hz * HEALTHY_SHARE);
  const reportedUs = new Map<number, number>();
  const stopListening = conversation.listen((frame) => {
    if (frame.messageId !== common.MessageInterval.MSG_ID) return;
    const { messageId, intervalUs } = decode(common.MessageInterval, frame);
    reportedUs.set(messageId, intervalUs);
  });

  // An acknowledgement does not name its stream, so each interval is read back.
  async function setIntervals(intervalsUs: (readonly [id: number, us: number])[]): Promise<number[]> {
    reportedUs.clear();
    const unconfirmed = await askEach(
      intervalsUs,
      ([id, us]) => {
        conversation.command(CMD.SET_MESSAGE_INTERVAL, id, us);
        conversation.command(CMD.GET_MESSAGE_INTERVAL, id);
      },
      ([id, us]) => {
        const nowUs = reportedUs.get(id) ?? NaN;
        if (us === DEFAULT) return reportedUs.has(id);
        return us === OFF ? nowUs <= 0 : Math.abs(nowUs - us) <= us * INTERVAL_TOLERANCE;
      },
    );
    return unconfirmed.map(([id]) => id);
  }

  await askEach(
    slow,
    ([id]) => conversation.command(CMD.GET_MESSAGE_INTERVAL, id),
    ([id]) => reportedUs.has(id),
  );
  const original = slow.map(([id]) => [id, intervalThatRestores(reportedUs.get(id), checklist)] as const);
  await setIntervals(slow.map(([id, hz]) => [id, Math.round(1e6 / hz)]));
  await sleep(SETTLE_S);
  const finish = countTraffic(conversation);
  await until(MEASURE_S, () => stop.aborted);
  const traffic = finish();
  const unrestored = await setIntervals(original);
  stopListening();
  return { traffic, unrestored };
}
