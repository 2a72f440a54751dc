// ArduCopter slows every stream to a quarter while it sends its parameters, again while it serves a file, and
// again while it takes a mission. Through one of these only the IMU's is too slow, and through two all are.
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { isFtpReply } from '../mavlink/ftp.js';
import type { Flight } from '../step.js';
import { IMU_ID } from '../vehicle/stream-plan.js';

/** GCS_MAVLINK::get_reschedule_interval_ms slows them for a second after a reply. */
const LASTS_S = 1.2;
const SLOWING = 4;
/** MISSION_REQUEST, by which ArduCopter asks for each item. */
const ITEM_REQUEST_ID = 40;

function askedBy(frame: Frame): 'parameters' | 'file' | undefined {
  if (frame.messageId === common.ParamRequestList.MSG_ID) return 'parameters';
  return frame.messageId === common.FileTransferProtocol.MSG_ID && !isFtpReply(frame) ? 'file' : undefined;
}

/** Call as an agent's frame passes, and with each of the autopilot's, since an operator may have asked. */
export function noteTransfer({ state, nowS }: Flight, frame: Frame): void {
  const { transferS } = state.upkeep;
  if (frame.messageId === common.FileTransferProtocol.MSG_ID) transferS.file = nowS;
  if (frame.messageId === common.ParamRequestList.MSG_ID) transferS.parameters = nowS;
  if (frame.messageId !== common.ParamValue.MSG_ID) return;
  // One that was asked for by name has no index.
  const { paramIndex, paramCount } = decode(common.ParamValue, frame);
  if (paramIndex < paramCount) transferS.parameters = nowS;
}

/** Call with each of the autopilot's frames. */
export function noteUpload({ state, nowS }: Flight, { messageId }: Frame): void {
  if (messageId === ITEM_REQUEST_ID || messageId === common.MissionRequestInt.MSG_ID)
    state.upkeep.transferS.mission = nowS;
}

/** How many have slowed the streams at some time since `sinceS`. */
function transfersSince({ state, autopilot }: Flight, sinceS: number): number {
  if (!autopilot.quirks.slowsForTransfers) return 0;
  const { parameters, file, mission } = state.upkeep.transferS;
  const endS = sinceS - LASTS_S;
  return Number(parameters > endS) + Number(file > endS) + Number(mission > endS);
}

export const slowedWindow = (flight: Flight): boolean =>
  transfersSince(flight, flight.state.upkeep.windowStartS ?? flight.nowS) > 0;

/** How many slow them now, by the time between the IMU's last samples. Infinity if it has none. */
function transfersFelt({ state }: Flight): number {
  const { link, streams } = state.upkeep;
  const [plannedHz, stream, trail] = [link.ratesHz[IMU_ID], streams[IMU_ID], state.reckoning.open?.trail];
  if (!plannedHz || !stream || !trail) return Infinity;
  const slowing =
    (trail.last.bootS - trail.older.bootS) * Math.max(plannedHz * stream.haste, stream.othersHz);
  return Number(slowing > SLOWING / 2) + Number(slowing > SLOWING * 2);
}

/** How many times faster to ask for one of the guard's streams. It would flood a slow link if it outlasted the slowing. */
export function hasteOf(flight: Flight, messageId: number): number {
  const bearable = messageId === IMU_ID ? 0 : 1;
  const isSlowed = transfersSince(flight, flight.nowS) > bearable && transfersFelt(flight) > bearable;
  return isSlowed && flight.vehicle.armed ? SLOWING : 1;
}

export function wouldStackDownloads({ state, vehicle, autopilot, nowS }: Flight, frame: Frame): boolean {
  const asked = askedBy(frame);
  if (!asked || !autopilot.quirks.slowsForTransfers || !vehicle.armed) return false;
  return nowS - state.upkeep.transferS[asked === 'file' ? 'parameters' : 'file'] < LASTS_S;
}
