// A false alarm is a healthy vehicle whose telemetry is briefly wrong on its way to the guard.
import { decode, encode, type Fields, type Message } from '../../src/mavlink/codec.js';
import { ardupilotmega, common } from '../../src/mavlink/dialect.js';
import type { Frame } from '../../src/mavlink/frame.js';

type Edit = (frame: Frame) => Uint8Array | undefined;

function edit<T>(message: Message<T>, change: (fields: Fields<T>) => Partial<Fields<T>>): Edit {
  return (frame) => {
    if (frame.messageId !== message.MSG_ID) return undefined;
    const fields = decode(message, frame);
    return encode(message, { ...fields, ...change(fields) }, frame);
  };
}

const REJECTED = 1.5;
const NO_FIX = 1;

const shift = (northM: number, downM: number): Edit[] => [
  edit(common.LocalPositionNed, ({ x, z }) => ({ x: x + northM, z: z + downM })),
  edit(common.Odometry, ({ x, z }) => ({ x: x + northM, z: z + downM })),
];

const reject = (
  px4: keyof common.EstimatorStatus,
  ardupilot: keyof ardupilotmega.EkfStatusReport,
): Edit[] => [
  edit(common.EstimatorStatus, () => ({ [px4]: REJECTED })),
  edit(ardupilotmega.EkfStatusReport, () => ({ [ardupilot]: REJECTED })),
];

/** By the name of the channel that it is meant to set off. */
const EDITS = {
  position_velocity: shift(3, 0),
  height_velocity: shift(0, 3),
  velocity_ratio: reject('velRatio', 'velocityVariance'),
  position_ratio: reject('posHorizRatio', 'posHorizVariance'),
  height_ratio: reject('posVertRatio', 'posVertVariance'),
  compass_ratio: reject('magRatio', 'compassVariance'),
  gps_fix: [edit(common.GpsRawInt, () => ({ fixType: NO_FIX }))],
} satisfies Record<string, Edit[]>;

export type AlarmChannel = keyof typeof EDITS;
export const ALARM_CHANNELS = Object.keys(EDITS) as AlarmChannel[];

export function doctorFor(channel: AlarmChannel): (frame: Frame) => Uint8Array {
  return (frame) => EDITS[channel].map((change) => change(frame)).find(Boolean) ?? frame.bytes;
}
