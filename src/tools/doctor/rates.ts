// Whether the link carries what the guard needs.
import { HEALTHY_SHARE } from '../../kernel/upkeep/requests.js';
import { ardupilotmega, common, MESSAGES } from '../../kernel/mavlink/dialect.js';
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

export function streamRates(streamsHz: ReadonlyMap<number, number>, { hz }: Traffic): StreamRate[] {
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
