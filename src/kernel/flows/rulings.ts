import { expiryFindings } from '../governance/proposal.js';
import { reason } from '../governance/reason.js';
import { checkAtT1 } from '../governance/ruling.js';
import type { Action, Ruling } from '../../schema/action.js';
import type { Forecast } from '../../schema/flow.js';
import type { GovernanceInput } from '../../schema/records.js';
import { notify } from '../output/notices.js';
import type { Step } from '../step.js';
import { assess } from './assessment.js';
import { agentOf, amendFlow, moveFlow } from './table.js';
import type { OpenFlow } from './state.js';
import { changesSinceFrozen } from './envelope.js';
import { abort, adopt, execute } from './lifecycle.js';
import { situationOf } from './situation.js';

const ageS = ({ timeNs }: Step, { flow }: OpenFlow) => (timeNs - flow.opened_ns) / 1e9;

/** Ends a waiting flow whose time is up, and returns whether it did. */
export function expireIfDue(step: Step, open: OpenFlow): boolean {
  const { state, escalation, proposal } = open.flow;
  if (state !== 'ESCALATED' || step.timeNs < (escalation?.expires_ns ?? 0)) return false;
  const expired = expiryFindings(proposal?.valid_for_s, ageS(step, open));
  if (expired.length > 0) moveFlow(step, open, 'REJECTED', expired);
  else abort(step, open, [reason('escalation_expired', 'nobody ruled in time', 'stay within the contract')]);
  return true;
}

function waitingFlow({ state }: Step, dfid: string): OpenFlow | undefined {
  return state.flowTable.open.find(({ flow }) => flow.dfid === dfid && flow.state === 'ESCALATED');
}

/** The just-in-time check of an approved action. It changes nothing. */
function checkApproval(step: Step, open: OpenFlow, ruling: 'OVERRIDE' | 'MODIFY', action: Action) {
  const { flow } = open;
  const agent = agentOf(step, open);
  // A take-off goes straight up from where it begins, and arming may have moved home since. A way home is planned anew.
  const keepsTargets = ruling === 'OVERRIDE' && action.type !== 'takeoff' && action.type !== 'rtl';
  const assessment = assess(step, agent, action, keepsTargets ? open.plan : undefined);
  const escalation = {
    reasons: flow.reasons,
    validForS: flow.proposal?.valid_for_s,
    ageS: ageS(step, open),
    changes: changesSinceFrozen(step, open, situationOf(step)),
  };
  return { assessment, findings: checkAtT1(agent, escalation, { ruling, action }, assessment) };
}

/** What would come of the ruling now. Undefined if the flow waits for none. */
export function dryRun(step: Step, dfid: string, { ruling, action: modified }: Ruling): Forecast | undefined {
  const open = waitingFlow(step, dfid);
  if (!open) return undefined;
  const action = modified ?? open.flow.action;
  if (ruling === 'ABORT' || !action) return { state: 'ABORTED', reasons: [], path: [] };
  const { assessment, findings } = checkApproval(step, open, ruling, action);
  return { state: findings.length > 0 ? 'REJECTED' : 'EXECUTING', reasons: findings, path: assessment.path };
}

export function takeRuling(step: Step, input: Extract<GovernanceInput, { type: 'ruling' }>): void {
  const { dfid, operator } = input;
  const { ruling, note = null, action: modified = null } = input.ruling;
  const open = waitingFlow(step, dfid);
  if (!open || expireIfDue(step, open)) return;
  const { flow } = open;
  const given = { ruling, operator, note };
  amendFlow(open, {
    ruling: { ...given, context: situationOf(step) },
    rulings: [...flow.rulings, { ...given, about: flow.action, reasons: flow.reasons, modified }],
  });
  notify(step, 'info', 'ruled', `${operator} ruled ${ruling} on flow ${dfid}`);

  const action = modified ?? flow.action;
  if (ruling === 'ABORT' || !action) {
    abort(step, open, [reason('operator_abort', `${operator} aborted it`, 'do not propose it again')]);
    return;
  }
  const { assessment, findings } = checkApproval(step, open, ruling, action);
  if (ruling === 'MODIFY' || findings.length === 0) {
    amendFlow(open, { action });
    adopt(open, assessment);
  }
  if (findings.length > 0) moveFlow(step, open, 'REJECTED', findings);
  else execute(step, open);
}
