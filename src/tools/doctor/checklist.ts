import type { Identity } from '../../kernel/vehicle/identity.js';
import { error, type Finding, type Parameters, warning } from './report.js';

/** What to ask one autopilot, and what its answers mean. A parameter that it lacks is never a finding. */
export interface Checklist {
  parameters: readonly string[];
  judge(parameters: Parameters, vehicle: Identity): Generator<Finding>;
  /** How to give the guard's streams room on the link. */
  moreRate: string;
  /** Those that decide the thrust of a hold, with what they should be. */
  thrustParameters: string;
  /** It copies an integer parameter's bytes into the float field, where others convert the value. */
  integersAreBytewise: boolean;
  /** A negative MESSAGE_INTERVAL means a stream with no limit, and not one that is off. */
  negativeIntervalIsUnlimited: boolean;
  /** The guard's position comes in a message that MAVLink 1 cannot carry. */
  needsMavlink2: boolean;
}

/** The guard sends a setpoint each 0.1 s, and one may be lost. */
const MIN_TIMEOUT_S = 0.25;

export const hasBit = (value: number | undefined, bit: number) => ((value ?? 0) & (1 << bit)) !== 0;

/** For the parameter that says how long the autopilot flies on its last setpoint. */
export function* judgeTimeout(
  name: string,
  timeoutS: number | undefined,
  usualS: number,
): Generator<Finding> {
  if (timeoutS === undefined) return;
  const [now, fix] = [`${name} is ${timeoutS}`, `set ${name} to ${usualS}`];
  if (!(timeoutS >= MIN_TIMEOUT_S)) {
    yield error('offboard_loss_timeout', `${now}: a hold would time out between its own setpoints`, fix);
  } else if (timeoutS > usualS + 1) {
    yield warning(
      'offboard_loss_timeout',
      `${now}: if the guard dies, the last setpoint is flown for that many seconds`,
      fix,
    );
  }
}

export function ddsBypass(name: string): Finding {
  return warning(
    'dds_bypass',
    `${name} is on: ROS 2 can fly the vehicle around the guard, even during a hold`,
    `set ${name} to 0, unless nothing there publishes commands`,
  );
}
