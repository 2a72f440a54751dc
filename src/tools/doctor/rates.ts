// Whether the link carries what the guard needs.
import { HEALTHY_SHARE } from '../../kernel/upkeep/requests.js';
import { ardupilotmega, common, MESSAGES, minimal } from '../../kernel/mavlink/dialect.js';
import { CHECKSUM_BYTES, HEADER_BYTES, SIGNATURE_BYTES } from '../../kernel/mavlink/frame.js';
import type { Autopilot } from '../../kernel/vehicle/autopilot.js';
import { PROBE_PERIOD_S } from '../../kernel/vehicle/link-clock.js';
import { type DoctorReport, error, type Finding, type StreamRate, warning } from './report.js';
import type { Traffic } from './streams.js';

/** These come at the rate asked for whatever sensors there are, so only the link can slow them. */
const ALWAYS_SENT = [common.Attitude, common.EstimatorStatus, ardupilotmega.EkfStatusReport].map(
  ({ MSG_NAME }) => MSG_NAME,
);
/** These come when they change, or in some modes only, so a low rate means nothing. */
const SENT_WHEN_DUE = [
  common.CurrentMode,
  common.ExtendedSysState,
  common.AttitudeTarget,
  common.PositionTargetLocalNed,
  common.HomePosition,
  common.SystemTime,
  common.SysStatus,
].map(({ MSG_NAME }) => MSG_NAME);
const SATURATED_SHARE = 0.95;

export const nameOf = (messageId: number) => MESSAGES.get(messageId)?.MSG_NAME ?? `message ${messageId}`;

/** An upper bound, in flight: MAVLink 2 leaves off a payload's trailing zeros. */
export function neededBytesPerS(autopilot: Autopilot, cycleHz: number, signed: boolean): number {
  const pollsHz = autopilot.announcesModes ? 0 : cycleHz;
  const ratesHz = new Map(autopilot.streamsHz)
    // Where a crossed switch is repaired, a slower stream of the pilot's channels only delays that.
    .set(common.RcChannels.MSG_ID, autopilot.radio.isRepaired ? 0 : autopilot.radio.streamHz)
    .set(common.TimeSync.MSG_ID, 1 / PROBE_PERIOD_S)
    .set(minimal.Heartbeat.MSG_ID, 1 + pollsHz)
    .set(common.CommandAck.MSG_ID, pollsHz);
  const overheadBytes = HEADER_BYTES[2] + CHECKSUM_BYTES + (signed ? SIGNATURE_BYTES : 0);
  return [...ratesHz].reduce(
    (sum, [id, hz]) => sum + hz * ((MESSAGES.get(id)?.PAYLOAD_LENGTH ?? 0) + overheadBytes),
    0,
  );
}

export function streamRates({ streamsHz }: Autopilot, { hz }: Traffic): StreamRate[] {
  return [...streamsHz].map(([id, neededHz]) => ({
    name: nameOf(id),
    needed_hz: neededHz,
    measured_hz: Math.round(hz(id) * 10) / 10,
  }));
}

export function* judgeRates(
  streams: StreamRate[],
  { needed, measured, capacity }: NonNullable<DoctorReport['bytes_per_s']>,
  moreRate: string,
): Generator<Finding> {
  const slow = streams.filter(
    (stream) =>
      !SENT_WHEN_DUE.includes(stream.name) && !(stream.measured_hz >= stream.needed_hz * HEALTHY_SHARE),
  );
  const listed = slow
    .map((stream) => `${stream.name} ${stream.measured_hz} of ${stream.needed_hz} Hz`)
    .join(', ');

  if (slow.some(({ name }) => ALWAYS_SENT.includes(name))) {
    yield error('rates_too_low', `the guard's streams come too slowly: ${listed}`, moreRate);
  } else if (capacity !== null && needed > capacity) {
    const message = `in flight the guard's streams need up to ${needed} bytes a second, and the link carries ${capacity}`;
    yield error('rates_too_low', message, moreRate);
  } else if (slow.length > 0) {
    const fix = 'the link has room, so check those sensors; without a position, run this again outdoors';
    yield warning('stream_slow', `some streams are slow or missing: ${listed}`, fix);
  }
  if (capacity !== null && measured > capacity * SATURATED_SHARE) {
    const message = `telemetry takes ${measured} of the link's ${capacity} bytes a second, so it may come late`;
    yield warning('link_saturated', message, moreRate);
  }
}
