// Every channel, and the sigma of each prediction.
import type { Profile } from '../schema/profile.js';
import type { Prediction } from '../schema/records.js';
import type { Channel, Expectation } from './channel.js';
import { attitudeTracking } from './channels/attitude-tracking.js';
import { barometerGps } from './channels/barometer-gps.js';
import { dragModel } from './channels/drag-model.js';
import { gpsEstimate } from './channels/gps-estimate.js';
import { gpsTrack } from './channels/gps-track.js';
import { motorBalance } from './channels/motor-balance.js';
import { positionVelocity } from './channels/position-velocity.js';
import { testRatios } from './channels/test-ratios.js';
import { validity } from './channels/validity.js';

export const CHANNELS: readonly Channel<unknown, never>[] = [
  positionVelocity,
  testRatios,
  validity,
  gpsEstimate,
  gpsTrack,
  barometerGps,
  attitudeTracking,
  motorBalance,
  dragModel,
];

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
};

/** A profile is fitted to flight, so on the ground it can only loosen a sigma. */
export function sigmaOf(prediction: Prediction, profile: Profile | undefined, airborne: boolean): number {
  const { sigma } = EXPECTATIONS[prediction];
  const fitted = profile?.sigmas[prediction] ?? sigma;
  return airborne ? fitted : Math.max(fitted, sigma);
}
