// An analysis in plain words.
import type { Prediction } from '../../schema/records.js';
import { AUTOPILOTS } from '../../kernel/vehicle/identity.js';
import type { Analysis } from './analyze.js';
import type { Advised, Intervention } from './findings.js';
import { inSeconds } from './warnings.js';

export const FORMAT_NAMES: Record<Analysis['format'], string> = {
  tlog: 'telemetry log',
  ulog: 'ULog',
  dataflash: 'DataFlash log',
  mcap: 'flight record',
};

const MISSED_PREDICTIONS = {
  position_velocity: 'the position jumped, or moved against its own velocity',
  height_velocity: 'the height jumped, or moved against the climb rate',
  position_velocity_long: 'the position crept away from where its velocity led',
  height_velocity_long: 'the height crept away from where the climb rate led',
  velocity_ratio: 'the estimator disagreed with its velocity sensor',
  position_ratio: 'the estimator disagreed with its position sensor',
  height_ratio: 'the estimator disagreed with its height sensor',
  compass_ratio: 'the estimator disagreed with its compass',
  velocity_ratio_long: 'the estimator kept disagreeing with its velocity sensor',
  position_ratio_long: 'the estimator kept disagreeing with its position sensor',
  height_ratio_long: 'the estimator kept disagreeing with its height sensor',
  compass_ratio_long: 'the estimator kept disagreeing with its compass',
  estimate_valid: 'the estimator lost its position',
  gps_fix: 'the GPS lost its fix',
  compass_in_use: 'the estimator stopped using its compass',
  gps_track: 'the GPS position moved against the GPS velocity',
  gps_walk: 'the GPS position walked away from the GPS velocity and from the estimate',
  gps_position: "the GPS position and the estimate's parted",
  gps_velocity: "the GPS velocity and the estimate's parted",
  barometer_gps: 'the barometer and the GPS height parted',
  barometer_gps_long: 'the barometer and the GPS height crept apart',
  attitude_tracking: 'the vehicle did not follow its attitude target',
  motor_balance: 'the balance between the motors changed',
  drag_model: "the velocity did not fit the vehicle's tilt",
  upset: 'the vehicle lay on its side, or stayed upside down',
  motor_reserve: 'a motor was near full throttle',
  gps_step: 'the GPS position stepped',
  gps_spare: 'one of two GPS receivers lost its fix',
  gps_receivers: 'the two GPS receivers parted',
  gps_jamming: 'the GPS reported jamming',
  gps_spoofing: 'the GPS reported false signals',
  flow_velocity: "the optical flow and the estimate's velocity parted",
  vision_travel: 'the vision system and the estimate saw different distances flown',
  range_height: "the rangefinder and the GPS both disputed the estimate's height",
  vibration: 'the autopilot was shaken hard',
} satisfies Record<Prediction, string>;

const REASONS: Partial<Record<string, string>> = {
  ...MISSED_PREDICTIONS,
  estimate_invalid: 'the estimator had no valid position',
  position_sigma: 'the estimator was unsure of its position',
  velocity_sigma: 'the estimator was unsure of its velocity',
  attitude_stale: 'the attitude stopped arriving',
  position_stale: 'the position stopped arriving',
  estimator_stale: "the estimator's status stopped arriving",
};

export const explain = (name: string) => (REASONS[name] === undefined ? name : `${REASONS[name]} (${name})`);

function describeIntervention({ start_s, end_s, cause, channel, also }: Intervention): string[] {
  return [
    `  ${inSeconds(start_s)} to ${inSeconds(end_s)}, ${cause}: ${explain(channel)}`,
    ...also.map((name) => `      also ${explain(name)}`),
  ];
}

function conclusion({ autopilot, airborne_s, no_position_s, interventions: { length } }: Analysis): string[] {
  if (airborne_s === 0) {
    const found = autopilot === null ? 'The log shows no flight' : 'The vehicle never left the ground';
    return [`${found}, so there was nothing to step into.`];
  }
  const byHand = `For ${inSeconds(no_position_s)} it was flown by hand with no position. An agent could not have flown it then, and that is no fault.`;
  const times = length === 1 ? 'once' : `${length} times`;
  return [
    ...(no_position_s > 0 ? [byHand] : []),
    length > 0 ? `The guard would have stepped in ${times}:` : 'The guard would not have stepped in.',
  ];
}

function describeAdvisories(advisories: readonly Advised[]): string[] {
  const lines = advisories.flatMap(({ start_s, end_s, channel, message, check }) => [
    `  ${inSeconds(start_s)} to ${inSeconds(end_s)}: ${message} (${channel})`,
    `      ${check}`,
  ]);
  return lines.length > 0 ? ['It would have advised, and let the flight go on:', ...lines] : [];
}

export function describeAnalysis(analysis: Analysis): string {
  const { format, autopilot, airframe, duration_s, airborne_s, warnings, interventions } = analysis;
  const vehicle = autopilot === null ? '' : ` of ${AUTOPILOTS[autopilot].title} (${airframe ?? 'unknown'})`;
  return [
    `A ${FORMAT_NAMES[format]}${vehicle}: ${inSeconds(duration_s)} long, ${inSeconds(airborne_s)} airborne.`,
    ...conclusion(analysis),
    ...interventions.flatMap(describeIntervention),
    ...describeAdvisories(analysis.advisories),
    ...(warnings.length > 0 ? ['', ...warnings.map((warning) => `Warning: ${warning}.`)] : []),
  ].join('\n');
}
