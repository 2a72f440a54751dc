// An analysis in plain words.
import type { LogFormat } from '../flight-logs/formats.js';
import type { Prediction } from '../../schema/records.js';
import { AUTOPILOTS } from '../../kernel/vehicle/identity.js';
import type { Analysis } from './analyze.js';
import type { Intervention } from './findings.js';
import { inSeconds } from './warnings.js';

const FORMATS: Record<LogFormat, string> = {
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

const explain = (name: string) => (REASONS[name] === undefined ? name : `${REASONS[name]} (${name})`);

function describeIntervention({ start_s, end_s, cause, channel, also }: Intervention): string[] {
  return [
    `  ${inSeconds(start_s)} to ${inSeconds(end_s)}, ${cause}: ${explain(channel)}`,
    ...also.map((name) => `      also ${explain(name)}`),
  ];
}

function conclusion({ airborne_s, interventions: { length } }: Analysis): string {
  if (length > 0) return `The guard would have stepped in ${length === 1 ? 'once' : `${length} times`}:`;
  if (airborne_s === 0) return 'The log shows no flight, so there was nothing to step into.';
  return 'The guard would not have stepped in.';
}

export function describeAnalysis(analysis: Analysis): string {
  const { format, autopilot, airframe, duration_s, airborne_s, warnings, interventions } = analysis;
  const vehicle = autopilot === null ? '' : ` of ${AUTOPILOTS[autopilot].title} (${airframe ?? 'unknown'})`;
  return [
    `A ${FORMATS[format]}${vehicle}: ${inSeconds(duration_s)} long, ${inSeconds(airborne_s)} airborne.`,
    conclusion(analysis),
    ...interventions.flatMap(describeIntervention),
    ...(warnings.length > 0 ? ['', ...warnings.map((warning) => `Warning: ${warning}.`)] : []),
  ].join('\n');
}
