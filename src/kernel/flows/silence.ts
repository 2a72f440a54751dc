// The contract's `on_silence`: what the guard does when the agent that flew last has gone quiet.
import { isOnGround } from '../vehicle/state.js';
import { mayCommand } from '../output/wire.js';
import { isSeenLanding } from '../supervisor/view.js';
import { announce } from '../output/notices.js';
import type { Flight, Step } from '../step.js';
import { flyOwn, weigh, weighLanding } from './own-flows.js';
import { agentNamed } from './table.js';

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
  // An agent that waits for the end of its action has nothing to say.
  if (flowTable.open.some(({ flow }) => flow.agent_id === agentId && flow.action)) hear(flight, agentId);
  const { after_s: afterS, action: wanted } = contract.on_silence;
  const isComingDown = isSeenLanding(flight) || flight.autopilot.modeKind(flight.vehicle.mode) === 'return';
  const isDue = flight.nowS - flowTable.lastFlyer.heardS >= afterS && flowTable.proceeding && !isComingDown;
  if (wanted === 'continue' || !isDue || !mayCommand(flight)) return;

  const asked = weigh(flight, agent, wanted);
  if (asked.objections.some(({ code }) => code === 'vehicle_busy')) return;
  // A landing that would come down in a zone is made at home, if there is a way, and else beside the zone.
  const instead = () => [weigh(flight, agent, 'land'), weigh(flight, agent, 'rtl')];
  const options = asked.objections.length === 0 ? [asked] : instead();
  const sound = options.find(({ objections }) => objections.length === 0);
  const own = sound && sound.action.type !== 'land' ? sound : weighLanding(flight, agent);
  announce(
    flight,
    'warning',
    'on_silence',
    `${own.action.type}, ${agentId} is silent; nothing heard for ${afterS} s`,
  );
  flyOwn(flight, agent, 'silence', own);
}
