// Every channel, and the sigma of each prediction.
import type { Profile } from '../../schema/profile.js';
import type { Prediction } from '../../schema/records.js';
import type { Channel, Expectation } from './channel.js';
import { attitudeTracking } from './channels/attitude-tracking.js';
import { barometerGps } from './channels/barometer-gps.js';
import { cameras } from './channels/cameras.js';
import { dragModel } from './channels/drag-model.js';
import { gpsEstimate } from './channels/gps-estimate.js';
import { gpsTrack } from './channels/gps-track.js';
import { motorBalance } from './channels/motor-balance.js';
import { positionVelocity } from './channels/position-velocity.js';
import { rangeHeight } from './channels/range-height.js';
import { spareReceiver } from './channels/spare-receiver.js';
import { testRatios } from './channels/test-ratios.js';
import { upset } from './channels/upset.js';
import { validity } from './channels/validity.js';
import { vibration } from './channels/vibration.js';
import type { Evidence } from './receivers.js';

/** `gpsTrack` finds the fix's steps, so it comes before those that allow for them. */
export const CHANNELS: readonly Channel<unknown, never>[] = [
  positionVelocity,
  testRatios,
  validity,
  gpsTrack,
  gpsEstimate,
  spareReceiver,
  rangeHeight,
  barometerGps,
  attitudeTracking,
  motorBalance,
  dragModel,
  upset,
  cameras,
  vibration,
];

/** Only a memo. */
const readers = new Map<Evidence['type'], readonly { channel: Channel<unknown, never>; index: number }[]>();

/** The channels that are shown a type of sample, each with its place in `CHANNELS`. */
export function channelsReading(type: Evidence['type']) {
  let found = readers.get(type);
  if (!found) {
    found = CHANNELS.flatMap((channel, index) =>
      channel.reads?.includes(type) === false ? [] : { channel, index },
    );
    readers.set(type, found);
  }
  return found;
}

export const EXPECTATIONS: Readonly<Record<Prediction, Expectation>> = {
  ...positionVelocity.expects,
  ...testRatios.expects,
  ...validity.expects,
  ...gpsEstimate.expects,
  ...gpsTrack.expects,
  ...barometerGps.expects,
  ...attitudeTracking.expects,
  ...motorBalance.expects,
  ...dragModel.expects,
  ...upset.expects,
  ...spareReceiver.expects,
  ...rangeHeight.expects,
  ...cameras.expects,
  ...vibration.expects,
};

/** These speak against a receiver's velocity. The position's other predictions speak only against its place. */
export const OF_VELOCITY: readonly Prediction[] = [
  'velocity_ratio',
  'velocity_ratio_long',
  'gps_velocity',
  'drag_model',
  'flow_velocity',
  'vision_travel',
];

/** The velocity's test ratio has the climb rate in it, so it alone says nothing against the place. These do. */
export const OF_PLACE = (Object.keys(EXPECTATIONS) as Prediction[]).filter(
  (name) => EXPECTATIONS[name].suspects === 'position' && !name.startsWith('velocity_ratio'),
);

/** An estimator finds its heading and its biases in the first manoeuvres of a flight, and misses meanwhile. */
const SETTLING_S = 30;

/** A profile widens a sigma at once, but tightens it only as the flight settles. */
export function sigmaOf(prediction: Prediction, profile: Profile | undefined, settledS: number): number {
  const { sigma } = EXPECTATIONS[prediction];
  const fitted = profile?.sigmas[prediction] ?? sigma;
  return Math.max(fitted, fitted + (sigma - fitted) * Math.max(0, 1 - settledS / SETTLING_S));
}

/** These judge each sample by itself. The others need minutes of the flight, or the moment that the fault began. */
const INSTANT: readonly string[] = [
  'gps_fix',
  'estimate_valid',
  'attitude_tracking',
  'upset',
  'velocity_ratio',
  'position_ratio',
  'height_ratio',
  'compass_ratio',
] satisfies Prediction[];

/** Whether a guard that has just started would see this cause of a hold, if it were still there. */
export const showsAtOnce = (cause: string): boolean =>
  INSTANT.includes(cause) || !Object.hasOwn(EXPECTATIONS, cause);
