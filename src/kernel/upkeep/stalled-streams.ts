// As a transfer begins, ArduCopter may go on waiting for the slow stream that was next, now four times as long, and
// send no other meanwhile (GCS_MAVLINK::next_deferred_bucket_message_to_send). It still answers a poll.
import { CMD, common } from '../mavlink/dialect.js';
import { sendCommand } from '../output/wire.js';
import type { Flight } from '../step.js';
import { IMU_ID } from '../vehicle/stream-plan.js';
import { transfersSince } from './transfers.js';

/** Longer than the IMU's step through two transfers. */
const STALLED_S = 0.09;
const IN_EACH_CYCLE = [IMU_ID, common.Attitude.MSG_ID];
/** The other streams take turns, so that the polls fit a slow link. */
const TURNS = 3;
const SLOWEST_HZ = 2;

/** Call each cycle. */
export function pollStalledStreams(flight: Flight): void {
  const { state, vehicle, nowS } = flight;
  const { ratesHz } = state.upkeep.link;
  const isSilent = IMU_ID in ratesHz && nowS - vehicle.clock.delayS - state.imuS > STALLED_S;
  if (!isSilent || !vehicle.armed || transfersSince(flight, nowS) === 0) return;
  const others = Object.keys(ratesHz)
    .map(Number)
    .filter((id) => !IN_EACH_CYCLE.includes(id) && (ratesHz[id] ?? 0) >= SLOWEST_HZ);
  const turn = state.upkeep.stalledCycles++ % TURNS;
  for (const id of [...IN_EACH_CYCLE, ...others.filter((_, index) => index % TURNS === turn)])
    sendCommand(flight, { id: CMD.REQUEST_MESSAGE, params: [id] });
}
