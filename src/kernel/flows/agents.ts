// Changes to who the agents are, and what those do to their flows.
import { reason } from '../governance/reason.js';
import { adoptPending, withRegistry } from '../governance/registry.js';
import type { GovernanceInput } from '../../schema/records.js';
import { isArming } from '../supervisor/view.js';
import { announce, notify } from '../output/notices.js';
import { flightOf, isDue, record, type Step } from '../step.js';
import { recordStanding } from './table.js';
import type { ContractedAgent } from './state.js';
import { abortFlowsOf } from './lifecycle.js';

/** An autopilot that is there has been heard by now. */
const START_UP_S = 3;

/** A guard that has just started may be in the air. */
function mayBeArmed(step: Step): boolean {
  const flight = flightOf(step);
  if (flight) return flight.vehicle.armed || isArming(flight);
  return step.nowS < START_UP_S || Boolean(step.state.persisted?.memory.flight);
}

function recordContracts(step: Step): void {
  record(step, {
    topic: '/contracts',
    message: { agents: step.state.flowTable.agents.map(({ entry }) => entry) },
  });
}

function onSuspension(step: Step, { entry, suspension }: ContractedAgent): void {
  const why = suspension ?? '';
  abortFlowsOf(
    step,
    entry.agent_id,
    reason('agent_suspended', `suspended: ${why}`, 'a human must restore it'),
  );
  announce(step, 'warning', 'agent_suspended', `suspended ${entry.agent_id}; ${why}`);
}

/** Runs something that may spend the agent's budget or suspend it, and follows that up. */
export function noteConduct<T>(step: Step, agent: ContractedAgent, act: () => T): T {
  const { bucket, suspension } = agent;
  const result = act();
  if (agent.bucket !== bucket || agent.suspension !== suspension) recordStanding(step, agent);
  if (suspension === null && agent.suspension !== null) onSuspension(step, agent);
  return result;
}

/** Returns whether any version changed. A flow was judged under the old one, and so ends with it. */
function adoptVersions(step: Step): boolean {
  const waiting = step.state.flowTable.agents.filter(({ pending }) => pending);
  const adopted = waiting.filter((agent) => adoptPending(agent, mayBeArmed(step), step.nowS));
  for (const { entry } of adopted) {
    const problem = `version ${entry.version} of the contract came into force`;
    abortFlowsOf(step, entry.agent_id, reason('superseded', problem, 'read the context again'));
    notify(step, 'info', 'contract_changed', `${entry.agent_id}: ${problem}`);
  }
  return adopted.length > 0;
}

export function reviewVersions(step: Step): void {
  if (adoptVersions(step)) recordContracts(step);
}

/** An indoor vehicle may have no other position. */
function warnOfBarredFeeds(step: Step, { entry: { agent_id, version, contract } }: ContractedAgent): void {
  const isBarred =
    contract.role === 'MONITOR' && !contract.estimator_feeds && step.links.agent.includes(agent_id);
  if (!isBarred || !isDue(step, `barred feeds ${agent_id}`, Infinity)) return;
  const message = `${agent_id} ${version} is a MONITOR, so its vision, odometry, range and RTCM do not pass; if the vehicle needs them, register a new version with estimator_feeds: true`;
  notify(step, 'warning', 'monitor_feeds_barred', message);
}

export function takeRegistry(step: Step, input: Extract<GovernanceInput, { type: 'registry' }>): void {
  const { flowTable } = step.state;
  const free = new Set(flowTable.agents.filter(({ suspension }) => suspension === null));
  for (const { entry } of flowTable.agents) {
    if (input.agents.some(({ agent_id }) => agent_id === entry.agent_id)) continue;
    abortFlowsOf(step, entry.agent_id, reason('superseded', 'the agent left the registry', 'register it'));
  }
  flowTable.runId = input.run_id;
  flowTable.agents = withRegistry(flowTable.agents, input.agents, step.nowS);
  adoptVersions(step);
  recordContracts(step);
  for (const agent of flowTable.agents) {
    if (free.has(agent) && agent.suspension !== null) onSuspension(step, agent);
    warnOfBarredFeeds(step, agent);
    if (!agent.pending) continue;
    const { agent_id, version } = agent.pending;
    notify(
      step,
      'info',
      'mission_waits',
      `${agent_id} ${version} has a new mission, which waits until disarmed`,
    );
  }
}
