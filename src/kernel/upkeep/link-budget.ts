// What the link to the autopilot carries: by its baud rate where that is known, and otherwise by how it copes.
import { baudOf, BITS_PER_BYTE, DEFAULT_BAUD_RATE } from '../../schema/baud.js';
import type { Frame } from '../mavlink/frame.js';
import { tellOperators } from '../output/notices.js';
import type { Flight } from '../step.js';
import { costOf, IMU_ID, LEAST_IMU_HZ, planStreams } from '../vehicle/stream-plan.js';
import { slowedWindow } from './transfers.js';
import type { LinkBudget } from './state.js';

/** Under this share of the attitudes the link is full, or loses frames. */
const FULL_SHARE = 0.85;
/** Frames that come steadily, and ever later by as much as this, wait in a queue that grows. */
const [GROWING_S, STEADY_S] = [0.15, 0.2];
/** A passing delay looks like a queue too, so no more is given up than on the slowest usual port. */
const LEAST_BYTES_PER_S = DEFAULT_BAUD_RATE / BITS_PER_BYTE;
/** What filled the link may pass. So after some calm windows it is given more, slowly enough to see a queue in time. */
const [CALM_WINDOWS, RISING_WINDOWS, RISE] = [10, 14, 1.08];

const isRising = ({ calmWindows }: LinkBudget) => calmWindows > CALM_WINDOWS;

function cutBack(link: LinkBudget, to: Partial<LinkBudget>): void {
  Object.assign(link, to, { isProven: link.isProven || isRising(link), calmWindows: 0, isPlanned: false });
}

function rise(link: LinkBudget): void {
  if (link.isProven || Math.min(link.bytesPerS, link.maxImuHz) === Infinity) return;
  link.calmWindows++;
  if (!isRising(link)) return;
  const isFree = link.calmWindows > CALM_WINDOWS + RISING_WINDOWS;
  link.bytesPerS *= isFree ? Infinity : RISE;
  link.maxImuHz = isFree ? Infinity : Math.ceil(link.maxImuHz * RISE);
  Object.assign(link, { calmWindows: isFree ? 0 : link.calmWindows, isPlanned: false });
}

export function countBytes({ state, nowS }: Flight, frame: Frame): void {
  const { link } = state.upkeep;
  if (frame.signed !== link.isSigned) Object.assign(link, { isSigned: frame.signed, isPlanned: false });
  link.bytes += frame.bytes.length;
  link.longestWaitS = Math.max(link.longestWaitS, nowS - link.heardS);
  link.heardS = nowS;
}

/** Call as a window of `windowS` ends, with the share of the wanted attitudes that came in it. */
export function judgeLink(flight: Flight, attitudeShare: number, windowS: number): void {
  const { link } = flight.state.upkeep;
  const { delayS, roundTripS } = flight.vehicle.clock;
  const isSteady = link.longestWaitS < STEADY_S && !slowedWindow(flight);
  const isFull = isSteady && attitudeShare < FULL_SHARE;
  // A simulator's clock that falls behind looks the same, but answers as fast as ever.
  const isQueued = isSteady && Math.min(delayS - link.leastDelayS, roundTripS) > GROWING_S;
  if (isQueued) {
    cutBack(link, { bytesPerS: Math.max(Math.min(link.bytesPerS, link.bytes / windowS), LEAST_BYTES_PER_S) });
  } else if (isFull && link.wasFull) {
    // Only the IMU gives way: PX4 slows all streams alike, so asking less of the others would starve them.
    cutBack(link, { maxImuHz: Math.max(LEAST_IMU_HZ, Math.round((link.ratesHz[IMU_ID] ?? 0) / 2)) });
  } else if (isSteady && !isFull && flight.state.level === 'known') {
    rise(link);
  }
  const leastDelayS = isQueued ? delayS : Math.min(delayS, link.leastDelayS);
  Object.assign(link, { bytes: 0, longestWaitS: 0, leastDelayS, wasFull: isFull && !link.wasFull });
}

/** For a new flight, since what filled the link may be gone. */
export function tryFullRatesAgain({ state }: Flight): void {
  Object.assign(state.upkeep.link, { maxImuHz: Infinity, isProven: false, calmWindows: 0, isPlanned: false });
}

/** Call each cycle. Returns the streams whose rate has changed. */
export function planLink(flight: Flight): number[] {
  const { state, autopilot, config } = flight;
  const { link } = state.upkeep;
  if (link.isPlanned) return [];
  const bytesPerS = Math.min(link.bytesPerS, (baudOf(config) ?? Infinity) / BITS_PER_BYTE);
  const { streamsHz, isNarrow } = planStreams(autopilot, {
    bytesPerS,
    isSigned: link.isSigned,
    cycleHz: config.cycle_hz,
  });
  const imuHz = streamsHz.get(IMU_ID);
  if (imuHz !== undefined) streamsHz.set(IMU_ID, Math.min(imuHz, link.maxImuHz));
  const changed = Object.keys(link.ratesHz)
    .map(Number)
    .filter((id) => link.ratesHz[id] !== streamsHz.get(id));
  const cost = costOf(autopilot, { streamsHz, isNarrow });
  if (cost !== undefined && cost !== link.cost && !isRising(link))
    tellOperators(flight, 'warning', 'slow_link', cost);
  Object.assign(link, { isPlanned: true, ratesHz: Object.fromEntries(streamsHz), cost });
  return changed;
}
