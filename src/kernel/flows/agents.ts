// Changes to who the agents are and to the site, and what those do to their flows.
import { newAgent } from '../governance/agent.js';
import { reason } from '../governance/reason.js';
import { adoptPending, withRegistry } from '../governance/registry.js';
import type { GovernanceInput } from '../../schema/records.js';
import { isArming } from '../supervisor/view.js';
import { announce, notify } from '../output/notices.js';
import type { Site } from '../../schema/site.js';
import { type Flight, flightOf, isDue, record, type Step } from '../step.js';
import { batteryAgent } from './battery.js';
import { locate, unlifted } from './job.js';
import { abort, abortFlowsOf } from './lifecycle.js';
import { remainderOf } from './remainder.js';
import { brakeAgain, isEnding } from './run.js';
import { boundBySite, mayFlyUnbound, reviewAreas, swapBar } from './site.js';
import type { ContractedAgent, OpenFlow, Run } from './state.js';
import { executingFlow, isWayOut, recordStanding } from './table.js';

/** An autopilot that is there has been heard by now. */
const START_UP_S = 3;

/** A guard that has just started may be in the air. */
function mayBeArmed(step: Step): boolean {
  const flight = flightOf(step);
  if (flight) return flight.vehicle.armed || isArming(flight);
  return step.nowS < START_UP_S || Boolean(step.state.persisted?.memory.flight);
}

/** Whatever was worked out from the old ones is worked out again. */
function recordContracts(step: Step): void {
  const { agents, site, areas, battery } = step.state.flowTable;
  record(step, { topic: '/contracts', message: { agents: agents.map(({ entry }) => entry), site } });
  areas.home = battery.way = undefined;
  reviewAreas(step);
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

/** Call each cycle. A restart forgets a removed flyer's contract, so the site then stands in for it. */
export function reviewDeparted(flight: Flight): void {
  const { flowTable } = flight.state;
  const { flownBy, removed } = flowTable;
  if (!flight.vehicle.armed) {
    if (!executingFlow(flight)) flowTable.departed = [];
  } else if (flownBy !== undefined && removed.includes(flownBy) && !batteryAgent(flight)) {
    flowTable.departed.push(newAgent(boundBySite(flownBy), flight.nowS));
  }
}

/** An indoor vehicle may have no other position. */
function warnOfBarredFeeds(step: Step, { entry: { agent_id, version, contract } }: ContractedAgent): void {
  const isBarred =
    contract.role === 'MONITOR' && !contract.estimator_feeds && step.links.agent.includes(agent_id);
  if (!isBarred || !isDue(step, `barred feeds ${agent_id}`, Infinity)) return;
  const message = `${agent_id} ${version} is a MONITOR, so its vision, odometry, range and RTCM do not pass; if the vehicle needs them, register a new version with estimator_feeds: true`;
  notify(step, 'warning', 'monitor_feeds_barred', message);
}

/** A path that still keeps to the site is left alone, and a way home is planned anew. */
function recheckPath(flight: Flight, open: OpenFlow, run: Run): void {
  const here = locate({ flight, run });
  if (!here || isEnding(run) || open.plan.count === 0) return;
  const { targetsNedM } = run.track ? remainderOf(open.plan, run.track) : open.plan;
  const { action } = open.flow;
  const isWayHome = action?.type === 'rtl';
  const swapped = action && isWayOut(action) ? undefined : swapBar(flight, open.flow.agent_id);
  const findings = swapped ? [swapped] : unlifted(flight, open, here, [here.positionNedM, ...targetsNedM]);
  if (findings.length > 0 && isWayHome) brakeAgain(run, flight.nowS);
  else if (findings.length > 0) abort(flight, open, findings);
}

function onNewSite(step: Step, { version }: Site): void {
  notify(step, 'info', 'site_changed', `version ${version} of the site is in force`);
  const [flight, open] = [flightOf(step), executingFlow(step)];
  if (flight && open?.run) recheckPath(flight, open, open.run);
}

export function takeRegistry(step: Step, input: Extract<GovernanceInput, { type: 'registry' }>): void {
  const { flowTable } = step.state;
  const { site, removed = [] } = input;
  const free = new Set(flowTable.agents.filter(({ suspension }) => suspension === null));
  const isRegistered = (id: string) => input.agents.some(({ agent_id }) => agent_id === id);
  const mayFly = (link: string) => mayFlyUnbound(step, link, input.agents.length, removed);
  const siteBound = site ? step.links.agent.filter((link) => !isRegistered(link) && mayFly(link)) : [];
  // A link that gets its first contract is another agent than it was.
  const stays = ({ entry: { agent_id: id } }: ContractedAgent) =>
    flowTable.siteBound.includes(id) ? siteBound.includes(id) : isRegistered(id);
  const leaving = flowTable.agents.filter((agent) => !stays(agent));
  const flying = executingFlow(step)?.flow;
  // A link that a cleared site has freed has no terms to keep, but for a return that is under way.
  const answersOn = ({ entry: { agent_id: id } }: ContractedAgent) =>
    !flowTable.siteBound.includes(id) || (flying?.source === 'battery' && flying.agent_id === id);
  flowTable.departed = [...flowTable.departed, ...leaving.filter(answersOn)].filter(
    ({ entry: { agent_id: id } }) => !isRegistered(id) && !siteBound.includes(id),
  );
  for (const { entry } of leaving)
    abortFlowsOf(step, entry.agent_id, reason('superseded', 'the agent left the registry', 'register it'));

  const newSite = site?.version === flowTable.site?.version ? undefined : site;
  flowTable.site = site && (newSite ?? flowTable.site);
  flowTable.runId = input.run_id;
  flowTable.agents = withRegistry(
    flowTable.agents.filter(stays),
    [...input.agents, ...siteBound.map(boundBySite)],
    step.nowS,
  );
  flowTable.siteBound = siteBound;
  flowTable.removed = removed;
  flowTable.returnIsBarred &&= site !== undefined;
  flowTable.unfinished = flowTable.unfinished.filter(({ agentId }) => isRegistered(agentId));
  adoptVersions(step);
  recordContracts(step);
  if (newSite) onNewSite(step, newSite);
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
