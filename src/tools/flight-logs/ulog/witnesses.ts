// The topics of sensors that a vehicle may lack.
import { flowOf, interferenceOf } from '../../../kernel/mavlink/witness-values.js';
import type { Sample } from '../../../schema/samples.js';
import type { Row } from '../row.js';

/** ROTATION_DOWNWARD_FACING. */
const FACING_DOWN = 25;

export function range(row: Row): Sample[] {
  if (row.get('orientation') !== FACING_DOWN) return [];
  const distanceM = row.get('current_distance');
  const isValid =
    distanceM > row.get('min_distance') &&
    distanceM < row.get('max_distance') &&
    row.find('signal_quality') !== 0;
  return [{ type: 'range', distanceM: isValid ? distanceM : NaN }];
}

export function flow(row: Row): Sample[] {
  const spanS = row.get('integration_timespan_us') / 1e6;
  const rateRadps = (axis: number) =>
    (row.get(`pixel_flow[${axis}]`) - row.get(`delta_angle[${axis}]`)) / spanS;
  const sample = flowOf(rateRadps(0), rateRadps(1), row.get('quality'));
  return sample ? [sample] : [];
}

export function vision(row: Row): Sample[] {
  const positionM = [
    row.get('position[0]', 'x'),
    row.get('position[1]', 'y'),
    row.get('position[2]', 'z'),
  ] as const;
  return [{ type: 'vision', positionM, resetCount: row.find('reset_counter') ?? 0 }];
}

export const vibration = (row: Row): Sample[] => [
  { type: 'vibration', levelMps2: row.get('accel_vibration_metric') },
];

export function battery(row: Row): Sample[] {
  const share = row.find('connected') === 0 ? NaN : row.get('remaining');
  return share >= 0 ? [{ type: 'battery', percent: share * 100 }] : [];
}

export function interference(row: Row): Sample[] {
  const [jamming, spoofing] = [row.find('jamming_state') ?? 0, row.find('spoofing_state') ?? 0];
  return jamming + spoofing > 0 ? [interferenceOf(jamming, spoofing)] : [];
}
