// ArduCopter slows every stream to a quarter while it sends its parameters, and again while it serves a file.
// The guard's streams stay fresh through either, but not through both.
import { decode } from '../mavlink/codec.js';
import { common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { isFtpReply } from '../mavlink/ftp.js';
import type { Flight } from '../step.js';

/** GCS_MAVLINK::get_reschedule_interval_ms slows them for a second after a reply. */
const LASTS_S = 1.2;

function askedBy(frame: Frame): 'parameters' | 'file' | undefined {
  if (frame.messageId === common.ParamRequestList.MSG_ID) return 'parameters';
  return frame.messageId === common.FileTransferProtocol.MSG_ID && !isFtpReply(frame) ? 'file' : undefined;
}

/** Call as an agent's frame passes, and with each of the autopilot's, since an operator may have asked. */
export function noteDownload({ state, nowS }: Flight, frame: Frame): void {
  const { downloadS } = state.upkeep;
  if (frame.messageId === common.FileTransferProtocol.MSG_ID) downloadS.file = nowS;
  if (frame.messageId === common.ParamRequestList.MSG_ID) downloadS.parameters = nowS;
  if (frame.messageId !== common.ParamValue.MSG_ID) return;
  // One that was asked for by name has no index.
  const { paramIndex, paramCount } = decode(common.ParamValue, frame);
  if (paramIndex < paramCount) downloadS.parameters = nowS;
}

export function isDownloading({ state, autopilot, nowS }: Flight): boolean {
  const { parameters, file } = state.upkeep.downloadS;
  const sinceS = (state.upkeep.windowStartS ?? nowS) - LASTS_S;
  return autopilot.quirks.slowsForDownloads && Math.max(parameters, file) > sinceS;
}

export function wouldStackDownloads({ state, vehicle, autopilot, nowS }: Flight, frame: Frame): boolean {
  const asked = askedBy(frame);
  if (!asked || !autopilot.quirks.slowsForDownloads || !vehicle.armed) return false;
  return nowS - state.upkeep.downloadS[asked === 'file' ? 'parameters' : 'file'] < LASTS_S;
}
