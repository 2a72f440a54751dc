// Bounded Action Under Drift. Version 1 is Project Ghost's; version 2 adds one safe reason, the steady hold.
import type { Cycle } from '../cycle.js';
import type { Finding, PropertyReport, Violation } from '../report.js';
import type { Terms } from '../terms.js';
import { badCount } from '../window.js';
import { quoted } from '../wording.js';
import { finding } from './observed.js';
import type { Property } from './property.js';
import { faultInValues, isSafeReason } from './safe-commands.js';

export type BaudViolationKind =
  | 'adjusted_level_known'
  | 'missing_actuation_record'
  | 'decision_kind_proceed'
  | 'unsafe_actuator_reason'
  | 'unsafe_actuator_values';

export type BaudViolation = Violation<BaudViolationKind>;
export type BaudReport = PropertyReport<BaudViolationKind>;

export function baud({ baudVersion, compat }: Terms): Property<BaudViolationKind> {
  /** As in Ghost, an actuation is blamed at most once. */
  function faultInActuation(cycle: Cycle): Finding<BaudViolationKind> | undefined {
    if (!cycle.actuation) {
      return cycle.precedesLoss
        ? undefined
        : but(cycle, 'missing_actuation_record', 'no actuation was recorded');
    }
    const { decision, actuator_command: command, reason } = cycle.actuation;
    if (decision.kind === 'proceed') return but(cycle, 'decision_kind_proceed', 'the decision was proceed');
    if (command === null) return undefined;
    if (!isSafeReason(reason, baudVersion)) {
      return but(cycle, 'unsafe_actuator_reason', `a command was sent as ${quoted(reason)}`);
    }
    const fault = compat ? undefined : faultInValues(command, reason, baudVersion);
    return fault && but(cycle, 'unsafe_actuator_values', fault.message, fault.observed);
  }

  return {
    name: baudVersion,
    claim: 'While predictions fail, the agent is stopped and only a hold or a kill is commanded.',
    precondition: (cycle) => cycle.drift !== undefined,
    brokenPostconditions: (cycle) =>
      [
        cycle.assessment.adjusted_overall_level === 'known'
          ? but(cycle, 'adjusted_level_known', 'the level stayed known')
          : undefined,
        faultInActuation(cycle),
      ].filter((broken) => broken !== undefined),
  };
}

function but(cycle: Cycle, kind: BaudViolationKind, fault: string, observed?: Finding['observed']) {
  const history = cycle.drift ?? cycle.assessment.calibration_history;
  const drift = `${badCount(history)} of ${history.outcomes_considered} outcomes beyond 3 sigma`;
  return finding(cycle, kind, `${drift}, but ${fault}`, observed);
}
