// What an agent and an operator are shown. Neither changes anything.
import { openAdvisories } from '../detection/advisories.js';
import { BAD_SIGMAS } from '../detection/history.js';
import { standingOf, tokensLeft } from '../governance/agent.js';
import type { ContextField } from '../../schema/contract.js';
import type { Situation } from '../../schema/flow.js';
import type { AgentContext, GuardStatus } from '../../schema/views.js';
import { isKilled, latchCauseOf } from '../supervisor/view.js';
import { interventionOf } from '../status/intervention.js';
import { observedOf } from '../status/observed.js';
import { scoresOf } from '../status/watch.js';
import { flightOf, type Step } from '../step.js';
import { agentNamed, executingFlow } from './table.js';
import { ENVELOPE } from './envelope.js';
import { batteryOf } from './battery.js';
import { misplacedFor } from './site.js';
import { pointAt, situationOf } from './situation.js';
import { navigationState } from '../limits/navigation.js';

const SHOWN_BY: Record<keyof Situation['vehicle'], ContextField> = {
  latitude_deg: 'position',
  longitude_deg: 'position',
  north_of_home_m: 'position',
  east_of_home_m: 'position',
  altitude_above_home_m: 'position',
  heading_deg: 'position',
  velocity_north_mps: 'velocity',
  velocity_east_mps: 'velocity',
  velocity_up_mps: 'velocity',
  battery_percent: 'battery',
  mode: 'mode',
  armed: 'mode',
  airborne: 'mode',
};

const flyingAgent = (step: Step) => executingFlow(step)?.flow.agent_id ?? null;

export function contextFor(step: Step, agentId: string): AgentContext | undefined {
  const agent = agentNamed(step, agentId);
  if (!agent) return undefined;
  const { version, mission, mission_context_hash, contract } = agent.entry;
  const { vehicle, guard } = situationOf(step);
  const isShown = (key: string) => contract.context_fields.includes(SHOWN_BY[key as keyof typeof SHOWN_BY]);
  return {
    agent_id: agentId,
    contract_version: version,
    mission,
    mission_context_hash,
    contract,
    site: step.state.flowTable.site ?? null,
    area_warnings: misplacedFor(step, agentId).map(({ message }) => message),
    suspension: agent.suspension,
    escalations_left: Math.floor(tokensLeft(agent, step.nowS)),
    vehicle: Object.fromEntries(Object.entries(vehicle).filter(([key]) => isShown(key))),
    guard: { ...guard, flying_agent: flyingAgent(step), stopped_by: step.state.flowTable.stoppedBy },
    advisories: openAdvisories(step.state.detector.advisories),
  };
}

export function statusOf(step: Step): GuardStatus {
  const { state, config, nowS } = step;
  const { flowTable, detector } = state;
  const flight = flightOf(step);
  const { way } = flowTable.battery;
  const originNedM = flight && navigationState(flight)?.home.originNedM;
  return {
    ...situationOf(step),
    monitor: config.monitor,
    autopilot: flight?.autopilot.title ?? null,
    observed: flight ? observedOf(flight) : null,
    intervention: flight ? interventionOf(flight) : null,
    trespasses: state.status.trespasses,
    level: state.level,
    level_reason: state.levelReason,
    not_ready: state.notReady ?? null,
    latch: latchCauseOf(state.supervisor),
    killed: isKilled(state.supervisor),
    orders: state.orders.map(({ result }) => result),
    flying_agent: flyingAgent(step),
    stopped_by: flowTable.stoppedBy,
    site_version: flowTable.site?.version ?? null,
    area_warnings: flowTable.areas.misplaced.map(({ message }) => message),
    origin: originNedM ? pointAt(originNedM) : null,
    battery: batteryOf(step),
    way_home: way?.targetsNedM
      ? { path: [way.fromNedM, ...way.targetsNedM].map(pointAt), duration_s: Math.round(way.durationS) }
      : null,
    photos: flowTable.photos,
    envelope: ENVELOPE,
    advisories: openAdvisories(detector.advisories),
    drift: {
      ...scoresOf(step),
      bad_score: BAD_SIGMAS,
      window: [...detector.history],
      max_history: config.baud.max_history,
      downgrade_threshold: config.baud.downgrade_threshold,
      last_bad_channel: detector.lastBad?.channel ?? null,
    },
    agents: flowTable.agents.map((agent) => ({
      ...standingOf(agent, nowS),
      contract_version: agent.entry.version,
    })),
    open_flows: flowTable.open.map(({ flow }) => flow),
  };
}
