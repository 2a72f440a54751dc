// Raw MAVLink as flows. A run of passed frames is one executing flow, and a run of refused ones is one
// rejected flow. Neither ever escalates.
import { noteViolation } from '../governance/conduct.js';
import { standingFindings } from '../governance/proposal.js';
import { reason } from '../governance/reason.js';
import type { Reason, Usage } from '../../schema/flow.js';
import { isOnGround } from '../vehicle/state.js';
import { navigationState } from '../limits/navigation.js';
import type { Flight, Step } from '../step.js';
import { noteConduct } from './agents.js';
import { agentNamed, amendFlow, executingFlow, moveFlow, openFlow } from './table.js';
import type { OpenFlow, ContractedAgent } from './state.js';
import { execute } from './lifecycle.js';
import { isAtRest } from './plan.js';
import { mayFlyUnbound, swapBar } from './site.js';
import { busyWith, stopBar } from './turns.js';

/** A pause this long ends a run of frames. */
const RUN_GAP_S = 2;
const NOT_ITS_DOING: readonly Reason['code'][] = [
  'vehicle_busy',
  'guard_not_proceeding',
  'area_misplaced',
  'battery_low',
  'battery_unknown',
];
const RAW = { source: 'link', proposal: null, action: null } as const;

/** The agent whose contract a link is bound to, which is the one with the link's id. */
export const boundAgent = (step: Step, link: string): ContractedAgent | undefined => agentNamed(step, link);

function flowOf(step: Step, link: string): OpenFlow | undefined {
  const open = executingFlow(step);
  return open?.flow.source === 'link' && open.flow.agent_id === link ? open : undefined;
}

/** Whether one more motion frame of this link would open no flow, and so end none. */
export const opensNoFlow = (step: Step, link: string): boolean =>
  flowOf(step, link) !== undefined || boundAgent(step, link) === undefined;

/** Why a link may change nothing at all: the limits that it should have are not in force. */
export function linkIsShut(step: Step, link: string): Reason | undefined {
  const { state } = step;
  if (state.startLacks !== undefined)
    return reason('guard_not_proceeding', state.startLacks, 'wait', { rule: 'start_incomplete' });
  const { agents, removed } = state.flowTable;
  if (boundAgent(step, link) || mayFlyUnbound(step, link, agents.length, removed)) return undefined;
  if (removed.includes(link))
    return reason('action_not_allowed', `the agent ${link} was removed`, 'register it again', {
      rule: 'no_contract',
    });
  const remedy = 'name the link after its contract, or list it in agents_without_contract';
  return reason('action_not_allowed', `no contract has the id ${link}`, remedy, { rule: 'no_contract' });
}

/** Why a link, bound or not, may not move the vehicle now, whatever else its frame says. */
export function barToLink(flight: Flight, link: string, isWayOut = false): Reason | undefined {
  const agent = boundAgent(flight, link);
  const [finding = linkIsShut(flight, link)] = agent ? standingFindings(agent) : [];
  if (finding) return finding;
  if (agent?.entry.contract.role === 'STRATEGIST') {
    const problem = "a STRATEGIST's motion needs a ruling, which raw MAVLink cannot wait for";
    return reason('action_not_allowed', problem, 'send a proposal', { rule: 'role', limit: 'STRATEGIST' });
  }
  const bar = isWayOut ? undefined : (stopBar(flight, link) ?? swapBar(flight, link));
  if (bar) return bar;
  const flying = executingFlow(flight)?.flow;
  return !flying || flowOf(flight, link) ? undefined : busyWith(flying);
}

/** Call as a motion frame passes. Returns its DFID, unless the link has no contract. */
export function notePassedMotion(flight: Flight, link: string, usage: Usage = {}): string | undefined {
  const agent = boundAgent(flight, link);
  if (!agent) {
    flight.state.flowTable.unboundMotionS = flight.nowS;
    flight.state.flowTable.flownBy = link;
    return undefined;
  }
  const open = flowOf(flight, link) ?? openFlow(flight, agent, RAW);
  for (const rule in usage) {
    const share = usage[rule] ?? 0;
    if (share > (open.flow.usage[rule] ?? 0))
      amendFlow(open, { usage: { ...open.flow.usage, [rule]: share } });
  }
  if (open.flow.state === 'VALIDATING') execute(flight, open);
  if (open.tally) {
    open.tally.framesSent++;
    open.tally.lastFrameS = flight.nowS;
  }
  return open.flow.dfid;
}

/** Call as the contract refuses a motion frame. Returns its DFID, unless the link has no contract. */
export function noteRefusedMotion(flight: Flight, link: string, reasons: Reason[]): string | undefined {
  const { state, nowS } = flight;
  const agent = boundAgent(flight, link);
  if (!agent) return undefined;
  const tally = flowOf(flight, link)?.tally;
  if (tally) tally.framesRefused++;

  const kind = `${reasons[0]?.code ?? ''} ${reasons[0]?.rule ?? ''}`;
  state.flowTable.refusals = state.flowTable.refusals.filter(({ lastS }) => nowS - lastS < RUN_GAP_S);
  const run = state.flowTable.refusals.find((each) => each.link === link && each.kind === kind);
  if (run) {
    run.lastS = nowS;
    return run.dfid;
  }
  const open = openFlow(flight, agent, RAW);
  moveFlow(flight, open, 'REJECTED', reasons);
  state.flowTable.refusals.push({ link, kind, dfid: open.flow.dfid, lastS: nowS });
  const isOwnDoing = reasons.some(({ code }) => !NOT_ITS_DOING.includes(code));
  if (isOwnDoing) noteConduct(flight, agent, () => noteViolation(agent, nowS));
  return open.flow.dfid;
}

/** One goto or one mission flies on long after its frame, so a run is over only once the vehicle rests. */
export function linkFlowIsOver(flight: Flight, { tally }: OpenFlow): boolean {
  const here = navigationState(flight);
  const resting = isOnGround(flight.vehicle) || !here || isAtRest(here);
  return resting && !(flight.nowS - (tally?.lastFrameS ?? NaN) < RUN_GAP_S);
}
