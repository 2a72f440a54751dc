import { isValidSolution } from '../../../kernel/mavlink/estimator-flags.js';
import type { PositionSample, Sample } from '../../../schema/samples.js';
import type { Row } from '../row.js';

/** By AHRS_EKF_TYPE. */
const FAMILIES = [undefined, 'EKF', 'NKF', 'XKF'];
/** Before records had a core number, the second core's were numbered five higher. */
const SECOND_CORE = { state: '6', status: '9' };

export const ESTIMATOR_RECORDS = [
  'EKF1',
  'EKF4',
  ...['NKF', 'XKF'].flatMap((f) => ['1', '4', '6', '9'].map((n) => f + n)),
];

/** Several filters may be logged, each with several cores. Only the one that flew the vehicle counts. */
export class Estimator {
  position: PositionSample | undefined;
  #family: string | undefined;
  #primaryCore = 0;

  takeType(ekfType: number): void {
    this.#family = FAMILIES[ekfType];
  }

  samplesIn(name: string, row: Row, bootS: number): Sample[] {
    const [family, number] = [name.slice(0, 3), name.slice(3)];
    if (family !== (this.#family ??= family)) return [];
    const isStatus = row.find('SV') !== undefined;
    const primary = row.find('PI');
    // Up to Copter 3.6 only the first two cores were logged.
    if (primary !== undefined && primary >= 0)
      this.#primaryCore = row.find('C') === undefined ? Math.min(primary, 1) : primary;
    const core = row.find('C') ?? (number === SECOND_CORE.state || number === SECOND_CORE.status ? 1 : 0);
    if (core !== this.#primaryCore) return [];
    if (isStatus) return [status(row)];
    if (row.find('PN') === undefined) return [];

    this.position = {
      type: 'position',
      bootS,
      positionNedM: [row.get('PN'), row.get('PE'), row.get('PD')],
      velocityNedMps: [row.get('VN'), row.get('VE'), row.get('VD')],
    };
    return [this.position];
  }
}

/** The same `getVariances` fills these and EKF_STATUS_REPORT: AP_NavEKF3_Logging.cpp. */
function status(row: Row): Sample {
  const compass = row.find('SM') ?? Math.max(row.get('SMX'), row.get('SMY'), row.get('SMZ'));
  const flags = row.find('SS');
  return {
    type: 'estimator',
    valid: flags === undefined || isValidSolution(flags),
    ratios: { velocity: row.get('SV'), position: row.get('SP'), height: row.get('SH'), compass },
  };
}
