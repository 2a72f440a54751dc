// Which rates the guard asks for, by what the link to the autopilot can carry.
import { common, MESSAGES, minimal } from '../mavlink/dialect.js';
import { CHECKSUM_BYTES, HEADER_BYTES, SIGNATURE_BYTES } from '../mavlink/frame.js';
import type { Autopilot } from './autopilot.js';
import { PROBE_PERIOD_S } from './link-clock.js';

export const IMU_ID = common.ScaledImu.MSG_ID;
export const RADIO_ID = common.RcChannels.MSG_ID;
/** Slower samples miss too much of the tilt between them to be better than a level hold. */
export const LEAST_IMU_HZ = 20;
/** The rest is for texts, parameters and other clients. */
const USABLE_SHARE = 0.96;
const IMU_STEP_HZ = 5;

export interface LinkCapacity {
  /** Infinity where nothing is known to limit it. */
  bytesPerS: number;
  isSigned: boolean;
  cycleHz: number;
}

export interface StreamPlan {
  /** By message id, with the pilot's channels. The IMU is left out where there is no room for it. */
  streamsHz: Map<number, number>;
  /** An upper bound, in flight: MAVLink 2 leaves off a payload's trailing zeros. */
  bytesPerS: number;
  /** Detection's streams are slower than on a fast link. */
  isNarrow: boolean;
}

function loadOf(streamsHz: Iterable<readonly [number, number]>, isSigned: boolean): number {
  const overheadBytes = HEADER_BYTES[2] + CHECKSUM_BYTES + (isSigned ? SIGNATURE_BYTES : 0);
  return [...streamsHz].reduce(
    // PX4 repeats an unchanged mode at 2 Hz whatever is asked.
    (sum, [id, hz]) =>
      sum +
      (id === common.CurrentMode.MSG_ID ? 2 : hz) * ((MESSAGES.get(id)?.PAYLOAD_LENGTH ?? 0) + overheadBytes),
    0,
  );
}

/** The answers to the guard's polls and probes, and the slow streams that upkeep asks for besides. */
function besides({ pollAfterS }: Autopilot, cycleHz: number): [number, number][] {
  const pollsHz = cycleHz / Math.ceil(pollAfterS * cycleHz);
  return [
    [minimal.Heartbeat.MSG_ID, 1 + pollsHz],
    [common.CommandAck.MSG_ID, pollsHz],
    [common.TimeSync.MSG_ID, 1 / PROBE_PERIOD_S],
    [common.PositionTargetLocalNed.MSG_ID, 2],
    [common.Vibration.MSG_ID, 1],
  ];
}

/** Detection's streams are slowed before the IMU's is, as they lose less by it. */
export function planStreams(
  autopilot: Autopilot,
  { bytesPerS, isSigned, cycleHz }: LinkCapacity,
): StreamPlan {
  const { streamsHz, narrowStreamsHz, radio, imuHz } = autopilot;
  const full = new Map(streamsHz).set(RADIO_ID, radio.streamHz);
  const load = (rates: Map<number, number>) => loadOf([...rates, ...besides(autopilot, cycleHz)], isSigned);
  const roomHz = (rates: Map<number, number>) =>
    (bytesPerS * USABLE_SHARE - load(rates)) / loadOf([[IMU_ID, 1]], isSigned);
  const isNarrow = roomHz(full) < imuHz;
  const rates = isNarrow ? new Map([...full, ...narrowStreamsHz]) : full;
  const fittingHz = Math.min(imuHz, IMU_STEP_HZ * Math.floor(roomHz(rates) / IMU_STEP_HZ));
  if (fittingHz >= LEAST_IMU_HZ) rates.set(IMU_ID, fittingHz);
  return { streamsHz: rates, bytesPerS: load(rates), isNarrow };
}

/** What the plan gives up, in a sentence whose start fits a STATUSTEXT. Undefined if nothing. */
export function costOf(
  { imuHz: bestHz }: Autopilot,
  { streamsHz, isNarrow }: Omit<StreamPlan, 'bytesPerS'>,
): string | undefined {
  const imuHz = streamsHz.get(IMU_ID);
  const later = 'some faults show 0.1 s later';
  if (imuHz === undefined)
    return `slow link, holds are level; it has no room for the IMU, so without GPS the vehicle drifts with the wind, and ${later}`;
  if (imuHz === bestHz) return isNarrow ? `slow link, fewer samples; ${later}` : undefined;
  const drift = `slow link, IMU at ${imuHz} of ${bestHz} Hz; without GPS the vehicle may drift twice as far or more`;
  return isNarrow ? `${drift}, and ${later}` : drift;
}
