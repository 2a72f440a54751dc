// Makes up for the transfers that slow the streams, by asking for them faster. Through one transfer only the IMU's
// is too slow to fly by, and through two all are. Haste that outlasts the slowing would flood a slow link.
import { linkFacts } from '../control/tell.js';
import { common } from '../mavlink/dialect.js';
import type { Flight } from '../step.js';
import { IMU_ID } from '../vehicle/stream-plan.js';
import type { Stream, Upkeep } from './state.js';
import { isTransferringOther, transfersSince } from './transfers.js';

const ATTITUDE_ID = common.Attitude.MSG_ID;
const SLOWING = 4;
/** Between 1, 4 and 16, and clear of 4 and 16 with a sample lost or early. */
const [ONE_SLOWS, TWO_SLOW] = [2.5, 10];
/** A hastened sample may be one of ArduCopter's loops early or late. */
const EXACT_WITHIN = 0.2;
const RESTORES = 2;

/** The time between the IMU's last two samples, over what was asked for. Undefined if they are from before the last change. */
function slowingOf({ state, vehicle }: Flight): number | undefined {
  const { link, streams, haste } = state.upkeep;
  const [plannedHz, stream, trail] = [link.ratesHz[IMU_ID], streams[IMU_ID], state.reckoning.open?.trail];
  if (!plannedHz || !stream || !trail) return 1;
  const stepS = trail.last.bootS - trail.older.bootS;
  if (state.imuS - stepS < haste.changedS + vehicle.clock.roundTripS) return undefined;
  return stepS * Math.max(plannedHz * stream.haste, stream.othersHz);
}

/**
 * Call as a window of `windowS` ends. A file that is read on another port slows ours too, by an exact factor. A full
 * or lossy link shows that factor only by chance, and not for long.
 */
export function inferTransfer(flight: Flight, windowS: number): void {
  const { link, streams, transferS } = flight.state.upkeep;
  const { count = NaN, othersHz = 0 } = streams[ATTITUDE_ID] ?? {};
  const areFew = count * ONE_SLOWS < Math.max(link.ratesHz[ATTITUDE_ID] ?? NaN, othersHz) * windowS;
  const withFile = SLOWING * (isTransferringOther(flight) ? SLOWING : 1);
  const isExact = Math.abs((slowingOf(flight) ?? NaN) / withFile - 1) < EXACT_WITHIN;
  if (areFew && isExact) transferS.unseen = flight.nowS + windowS;
}

/** Call each cycle. A transfer must be both known and felt, since a link that loses frames feels the same. */
export function reviewHaste(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const { haste } = state.upkeep;
  const known = vehicle.armed ? transfersSince(flight, nowS) : 0;
  if (known + haste.transfers === 0) return;
  const slowing = slowingOf(flight);
  const felt =
    slowing === undefined ? haste.transfers : Number(slowing > ONE_SLOWS) + Number(slowing > TWO_SLOW);
  // One short step may be the autopilot catching up.
  haste.fewerS = felt < haste.transfers ? (haste.fewerS ?? state.imuS) : undefined;
  const transfers = Math.min(known, haste.fewerS === state.imuS ? haste.transfers : felt);
  if (transfers !== haste.transfers) state.upkeep.haste = { transfers, changedS: nowS };
}

/** Marks the stream to be asked for again, if it must. */
export function hasten(flight: Flight, messageId: number, stream: Stream, windowIsOver: boolean): void {
  const haste = flight.state.upkeep.haste.transfers > (messageId === IMU_ID ? 0 : 1) ? SLOWING : 1;
  if (haste !== stream.haste) {
    Object.assign(stream, { haste, lowered: true, tries: 0, restoresLeft: haste === 1 ? RESTORES : 0 });
  } else if (windowIsOver && stream.restoresLeft > 0 && linkFacts(flight).uplinkIsLive) {
    Object.assign(stream, { lowered: true, tries: 0, restoresLeft: stream.restoresLeft - 1 });
  }
}

/** Those that may still run too fast. */
export function hastenedStreams({ state }: Flight): Upkeep['streams'] {
  const streams = Object.entries(state.upkeep.streams);
  return Object.fromEntries(streams.filter(([, each]) => each && (each.haste > 1 || each.restoresLeft > 0)));
}
