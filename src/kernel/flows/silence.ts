// The contract's `on_silence`: what the guard does when the agent that flew last has gone quiet.
import type { Action } from '../../schema/action.js';
import { isOnGround } from '../vehicle/state.js';
import { mayCommand } from '../output/wire.js';
import { isSeenLanding } from '../supervisor/view.js';
import { announce } from '../output/notices.js';
import type { Flight, Step } from '../step.js';
import { assess } from './assessment.js';
import { agentNamed, amendFlow, openFlow } from './table.js';
import { execute } from './lifecycle.js';

/** A proposal, or any frame on the agent's link. */
export function hear({ state, nowS }: Step, agentId: string): void {
  if (state.flowTable.lastFlyer?.agentId === agentId) state.flowTable.lastFlyer.heardS = nowS;
}

export function reviewSilence(flight: Flight): void {
  const { flowTable } = flight.state;
  if (isOnGround(flight.vehicle)) flowTable.lastFlyer = undefined;
  const agent = flowTable.lastFlyer && agentNamed(flight, flowTable.lastFlyer.agentId);
  if (!flowTable.lastFlyer || !agent) return;
  const { agent_id: agentId, contract } = agent.entry;
  // An agent that waits for the end of its proposal has nothing to say.
  if (flowTable.open.some(({ flow }) => flow.agent_id === agentId && flow.proposal)) hear(flight, agentId);
  const { after_s: afterS, action: wanted } = contract.on_silence;
  const isComingDown = isSeenLanding(flight) || flight.autopilot.modeKind(flight.vehicle.mode) === 'return';
  const isDue = flight.nowS - flowTable.lastFlyer.heardS >= afterS && flowTable.proceeding && !isComingDown;
  if (wanted === 'continue' || !isDue || !mayCommand(flight)) return;

  // The contract itself asks for this, whatever it lets the agent ask for.
  const objections = (type: 'stop' | 'land' | 'rtl') =>
    assess(flight, agent, { type })
      .check({ type })
      .filter(({ code }) => code !== 'action_not_allowed');
  if (objections(wanted).some(({ code }) => code === 'vehicle_busy')) return;
  const action: Action = { type: objections(wanted).length === 0 ? wanted : 'land' };
  const { targetsNedM, path } = assess(flight, agent, action);
  const open = { ...openFlow(flight, agent, { source: 'silence', proposal: null, action }), targetsNedM };
  amendFlow(open, { path });
  announce(
    flight,
    'warning',
    'on_silence',
    `${action.type}, ${agentId} is silent; nothing heard for ${afterS} s`,
  );
  execute(flight, open);
}
