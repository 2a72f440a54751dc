// The commands that BAUD allows under drift: the closed set of reasons, and the values behind each.
import { describeAttitude, holdFault, isHoldReason } from '../attitude.js';
import type { ActuatorCommand } from '../reading/records.js';
import type { BaudVersion, Finding } from '../report.js';
import { rounded } from '../wording.js';

export const KILL_REASON = 'kill_zero_throttle';

/** Zero velocity trusts the estimate, so it is no safe reason under drift. */
export const BLIND_STOP_REASON = 'stop_while_blind';

export const isSafeReason = (reason: string, version: BaudVersion): boolean =>
  reason === KILL_REASON || isHoldReason(reason, version);

type Fault = Omit<Finding, 'kind'>;

/** How a command with a safe reason is not what that reason says, if it isn't. */
export function faultInValues(
  command: ActuatorCommand,
  reason: string,
  version: BaudVersion,
): Fault | undefined {
  const { q_target: q, thrust_normalized: thrust = NaN, yaw_rate_rps: yawRate, throttle } = command;
  const fault = (what: string, observed = {}) => ({
    message: `the command labelled ${reason} ${what}`,
    observed,
  });

  if (reason === KILL_REASON) {
    if (!throttle?.length || q || command.velocity_ned_mps) return fault('is not a motor command');
    const live = throttle.find((each) => each !== 0);
    return live === undefined ? undefined : fault(`runs a motor at ${rounded(live)}`, { throttle: live });
  }
  if (!q || (throttle ?? command.velocity_ned_mps)) return fault('is not an attitude command');
  if (yawRate) return fault(`turns at ${rounded(yawRate)} rad/s`, { yaw_rate_rps: yawRate });
  const what = holdFault({ q, thrust }, reason, version);
  return what === undefined ? undefined : fault(what, describeAttitude({ q, thrust }));
}
