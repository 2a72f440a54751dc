// The records of sensors that a vehicle may lack.
import { flowOf } from '../../../kernel/mavlink/witness-values.js';
import type { Sample } from '../../../schema/samples.js';
import type { Row } from '../row.js';

/** RangeFinder::Status::Good, ROTATION_PITCH_270 and TerrainStatusOK. */
const [RANGE_GOOD, FACING_DOWN, TERRAIN_OK] = [4, 25, 2];

/** Before Copter 4.0 the record had neither status nor orientation, and is not read. */
function range(row: Row): Sample[] {
  if (row.find('Orient') !== FACING_DOWN) return [];
  return [{ type: 'range', distanceM: row.get('Stat') === RANGE_GOOD ? row.get('Dist') : NaN }];
}

function terrain(row: Row): Sample[] {
  const isKnown = row.get('Status') === TERRAIN_OK && row.get('Spacing') > 0;
  return isKnown ? [{ type: 'terrain', heightM: row.get('CHeight') }] : [];
}

function flow(row: Row): Sample[] {
  const sample = flowOf(
    row.get('flowX') - row.get('bodyX'),
    row.get('flowY') - row.get('bodyY'),
    row.get('Qual'),
  );
  return sample ? [sample] : [];
}

const vision = (row: Row): Sample[] => [
  {
    type: 'vision',
    positionM: [row.get('PX'), row.get('PY'), row.get('PZ')],
    resetCount: row.find('Rst') ?? 0,
  },
];

function vibration(row: Row): Sample[] {
  if ((row.find('IMU') ?? 0) !== 0) return [];
  const levelMps2 = Math.max(row.get('VibeX'), row.get('VibeY'), row.get('VibeZ'));
  return [{ type: 'vibration', levelMps2 }];
}

/** An older record has no percentage, and a battery with no estimate gives 255. */
function battery(row: Row): Sample[] {
  const percent = row.get('RemPct');
  return percent <= 100 && row.get('Inst', 'Instance') === 0 ? [{ type: 'battery', percent }] : [];
}

export const WITNESS_READERS = Object.entries({
  RFND: range,
  TERR: terrain,
  OF: flow,
  VISP: vision,
  VIBE: vibration,
  BAT: battery,
});
