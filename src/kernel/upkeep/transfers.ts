// ArduCopter slows every stream to a quarter while it sends its parameters, again while it serves a file, and
// again while it takes a mission.
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { isFtpReply } from '../mavlink/ftp.js';
import type { Flight } from '../step.js';

/** GCS_MAVLINK::get_reschedule_interval_ms slows them for a second after a reply. */
const LASTS_S = 1.2;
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
  // A list comes in order. Single reads slow nothing.
  const { paramIndex } = decode(common.ParamValue, frame);
  if (paramIndex === state.upkeep.parameterIndex + 1) transferS.parameters = nowS;
  state.upkeep.parameterIndex = paramIndex;
}

/** Call with each of the autopilot's frames. */
export function noteUpload({ state, nowS }: Flight, { messageId }: Frame): void {
  if (messageId === ITEM_REQUEST_ID || messageId === common.MissionRequestInt.MSG_ID)
    state.upkeep.transferS.mission = nowS;
}

/** How many have slowed the streams at some time since `sinceS`. */
export function transfersSince({ state, autopilot }: Flight, sinceS: number): number {
  if (!autopilot.quirks.slowsForTransfers) return 0;
  const { parameters, file, unseen, mission } = state.upkeep.transferS;
  const endS = sinceS - LASTS_S;
  return Number(parameters > endS) + Number(Math.max(file, unseen) > endS) + Number(mission > endS);
}

/** Parameters or a mission, which are always seen. */
export function isTransferringOther({ state: { upkeep }, nowS }: Flight): boolean {
  return nowS - Math.max(upkeep.transferS.parameters, upkeep.transferS.mission) < LASTS_S;
}

export const slowedWindow = (flight: Flight): boolean =>
  transfersSince(flight, flight.state.upkeep.windowStartS ?? flight.nowS) > 0;

/** The samples that are lost as a download begins leave a hold's estimate metres off. */
export function wouldStarveStreams({ state, vehicle, autopilot, nowS }: Flight, frame: Frame): boolean {
  const asked = askedBy(frame);
  if (!asked || !autopilot.quirks.slowsForTransfers || !vehicle.armed) return false;
  if (state.attitudeHold) return true;
  return nowS - state.upkeep.transferS[asked === 'file' ? 'parameters' : 'file'] < LASTS_S;
}
