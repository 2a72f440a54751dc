// Silence is no hold: it leaves the agent's last target, or its mission, in force.
import type { Cycle } from '../cycle.js';
import { finding } from '../properties/observed.js';
import type { Finding } from '../report.js';
import { describeMode, listedName, takesSetpoints } from './modes.js';
import type { Scene } from './scene.js';
import type { Vehicle } from './vehicle.js';

/** Heights are recorded to a decimetre. */
const ROUNDING_M = 0.1;
/** The guard may not ask for a mode on an old reading, and repeats a request twice a second. */
const [FRESH_MODE_NS, REPEAT_NS] = [0.1e9, 1e9];

/** With a hover thrust that is no multicopter's, no thrust is safe to send. */
const hasNoUsableThrust = ({ parameters }: Vehicle) =>
  [parameters.MOT_THST_HOVER, parameters.MPC_THR_HOVER].some((hover = 0.5) => hover < 0.05 || hover > 0.9);

/** For a cycle that decided `hold`. `askedNs` is when the guard last asked for a mode. */
export function faultsInIdleHold({ vehicle, config }: Scene, cycle: Cycle, askedNs: number): Finding[] {
  if (!vehicle) return [];
  const { make, mode, modeNs } = vehicle;
  const idle = (message: string) => [
    finding(cycle, 'hold_not_commanded', `the decision was hold, but ${message}`),
  ];
  if (takesSetpoints(make, mode)) {
    const isHighEnough = (cycle.decision?.vehicle?.height_m ?? NaN) >= config.min_hold_height_m + ROUNDING_M;
    const isIdle = cycle.actuation?.actuator_command === null && isHighEnough && !hasNoUsableThrust(vehicle);
    return isIdle ? idle('nothing was commanded') : [];
  }
  const nowNs = Number(cycle.stampNs);
  const isIdle =
    listedName(make, mode) !== 'brake' && nowNs - modeNs < FRESH_MODE_NS && nowNs - askedNs > REPEAT_NS;
  return isIdle ? idle(`the vehicle was left in mode ${describeMode(make, mode)}`) : [];
}
