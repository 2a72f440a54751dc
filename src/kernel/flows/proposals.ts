import { judgeProposal } from '../governance/proposal.js';
import { reason } from '../governance/reason.js';
import type { GovernanceInput } from '../../schema/records.js';
import type { Step } from '../step.js';
import { noteConduct } from './agents.js';
import { assess } from './assessment.js';
import { agentNamed, amendFlow, isWayOut, moveFlow, openFlow } from './table.js';
import type { OpenFlow } from './state.js';
import { abort, adopt, escalate, execute } from './lifecycle.js';
import { hear } from './silence.js';

/** A way out escalates at no cost, so each agent has at most one of each kind waiting. */
function replaceWaitingWayOut(step: Step, { flow }: OpenFlow): void {
  if (!flow.action || !isWayOut(flow.action)) return;
  for (const older of step.state.flowTable.open) {
    const { state, agent_id, action } = older.flow;
    if (state !== 'ESCALATED' || agent_id !== flow.agent_id || action?.type !== flow.action.type) continue;
    abort(step, older, [reason('superseded', 'it was proposed again', `see flow ${flow.dfid}`)]);
  }
}

export function takeProposal(step: Step, input: Extract<GovernanceInput, { type: 'proposal' }>): void {
  const { dfid, agent_id: agentId, proposal } = input;
  const agent = agentNamed(step, agentId);
  if (!agent) return;
  hear(step, agentId);
  const { action, mission_context_hash, confidence, valid_for_s } = proposal;
  const open = openFlow(step, agent, { dfid, source: 'proposal', proposal, action });
  const assessment = assess(step, agent, action);
  adopt(open, assessment);
  amendFlow(open, { usage: assessment.usage });

  const claim = { action, mission_context_hash, confidence, valid_for_s };
  const { state, reasons } = noteConduct(step, agent, () =>
    judgeProposal(agent, claim, assessment, step.nowS),
  );
  if (state === 'EXECUTING') execute(step, open);
  else if (state === 'REJECTED') moveFlow(step, open, state, reasons);
  else {
    replaceWaitingWayOut(step, open);
    escalate(step, open, reasons);
  }
}
