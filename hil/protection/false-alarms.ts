// A false alarm is a healthy vehicle whose telemetry is briefly wrong on its way to the guard.
import { fromEuler } from '../../src/geometry/quaternion.js';
import { radians } from '../../src/geometry/trigonometry.js';
import { decode, encode, type Fields, type Message } from '../../src/kernel/mavlink/codec.js';
import { ardupilotmega, common, standard } from '../../src/kernel/mavlink/dialect.js';
import type { Frame } from '../../src/kernel/mavlink/frame.js';

type Edit = (frame: Frame) => Uint8Array | undefined;

interface Glitch {
  readonly edits: readonly Edit[];
  /** The channel compares a sample with the one a second later too, so one wrong sample is bad twice. */
  readonly echoes?: boolean;
}

function edit<T>(message: Message<T>, change: (fields: Fields<T>) => Partial<Fields<T>>): Edit {
  return (frame) => {
    if (frame.messageId !== message.MSG_ID) return undefined;
    const fields = decode(message, frame);
    return encode(message, { ...fields, ...change(fields) }, frame);
  };
}

const BAD_OUTCOMES = 2;
/** A single wrong sample may be stepped over a second later, and then it takes another. */
const ECHO_WAIT_S = 1.5;
/** A compass or a barometer that is merely rejected only earns an advisory. */
const REJECTED = 10;
const NO_FIX = 1;
/** 8 m. */
const NORTH_DEG_E7 = 720;

const shift = (northM: number, downM: number): Glitch => ({
  edits: [
    edit(common.LocalPositionNed, ({ x, z }) => ({ x: x + northM, z: z + downM })),
    edit(common.Odometry, ({ x, z }) => ({ x: x + northM, z: z + downM })),
  ],
  echoes: true,
});

const reject = (
  px4: keyof common.EstimatorStatus,
  ardupilot: keyof ardupilotmega.EkfStatusReport,
): Glitch => ({
  edits: [
    edit(common.EstimatorStatus, () => ({ [px4]: REJECTED })),
    edit(ardupilotmega.EkfStatusReport, () => ({ [ardupilot]: REJECTED })),
  ],
});

const estimateNorth = edit(standard.GlobalPositionInt, ({ lat }) => ({ lat: lat + NORTH_DEG_E7 }));
const fixNorth = edit(common.GpsRawInt, ({ lat }) => ({ lat: lat + NORTH_DEG_E7 }));

/**
 * By the prediction that it spoils: one for each channel that can hold alone, and for each source that it can suspect.
 */
const GLITCHES = {
  position_velocity: shift(5, 0),
  velocity_ratio: reject('velRatio', 'velocityVariance'),
  gps_fix: { edits: [edit(common.GpsRawInt, () => ({ fixType: NO_FIX }))] },
  gps_position: { edits: [estimateNorth] },
  gps_track: { edits: [estimateNorth, fixNorth] },
  height_velocity: shift(0, 7),
  height_ratio: reject('posVertRatio', 'posVertVariance'),
  compass_ratio: reject('magRatio', 'compassVariance'),
  barometer_gps: { edits: [edit(common.GpsRawInt, ({ alt }) => ({ alt: alt + 18_000 }))] },
  attitude_tracking: {
    edits: [edit(common.AttitudeTarget, () => ({ q: [...fromEuler(radians(60), 0, 0)] }))],
  },
  motor_balance: {
    edits: [edit(common.ServoOutputRaw, () => ({ servo1Raw: 2000 }))],
  },
} satisfies Record<string, Glitch>;

export type AlarmChannel = keyof typeof GLITCHES;
export const ALARM_CHANNELS = Object.keys(GLITCHES) as AlarmChannel[];

/** Changes frames until the guard has had enough bad outcomes to hold. A smoothed channel may get a few more. */
export function doctorFor(
  channel: AlarmChannel,
  now: () => { badOutcomes: number; timeS: number },
): (frame: Frame) => Uint8Array {
  const { edits, echoes }: Glitch = GLITCHES[channel];
  let firstBadS = Infinity;
  return (frame) => {
    const { badOutcomes, timeS } = now();
    if (badOutcomes > 0) firstBadS = Math.min(firstBadS, timeS);
    const awaitsEcho = echoes && badOutcomes > 0 && timeS - firstBadS < ECHO_WAIT_S;
    if (awaitsEcho || badOutcomes >= BAD_OUTCOMES) return frame.bytes;
    return edits.map((change) => change(frame)).find(Boolean) ?? frame.bytes;
  };
}
