// The autopilot's own Return, and the way home that the guard flies where a link's Return would break a limit.
import { navigationState } from '../limits/navigation.js';
import { checkOwnReturn } from '../limits/own-return.js';
import { SITE_ALONE, withSite } from '../limits/terms.js';
import { announce } from '../output/notices.js';
import { type Flight, isDue } from '../step.js';
import { requestParameter } from '../upkeep/requests.js';
import { flyOwn, type OwnAction } from './own-flows.js';
import { agentNamed, executingFlow, forWayOut } from './table.js';

const ASK_EVERY_S = 3;

/** Call each cycle. A position that is in doubt leaves the last answer standing. */
export function reviewOwnReturn(flight: Flight): void {
  const { state, vehicle, autopilot, config } = flight;
  const isUnread = Number.isNaN(autopilot.ownReturn.heightM(vehicle.parameters, 0));
  if (isUnread && state.notReady === undefined && isDue(flight, 'return parameters', ASK_EVERY_S))
    for (const name of autopilot.ownReturn.parameters) requestParameter(flight, name);

  const { site } = state.flowTable;
  const here = site && config.fallback === 'rtl' ? navigationState(flight) : undefined;
  if (here)
    state.flowTable.returnIsBarred =
      checkOwnReturn(flight, forWayOut(flight, withSite(SITE_ALONE, site)), here.home, here.positionNedM)
        .length > 0;
}

/** A script may repeat its Return until it sees the mode. */
export function takeLinkReturn(flight: Flight, link: string, own: OwnAction): void {
  const agent = agentNamed(flight, link);
  if (!agent || executingFlow(flight)?.flow.action?.type === 'rtl') return;
  announce(flight, 'info', 'link_return', "flying home; the autopilot's own Return would break a limit");
  flyOwn(flight, agent, 'link_return', own);
}

/**
 * As in the autopilot's Return, setpoints do nothing and a change of mode ends it. Only a landing ends the
 * battery's return.
 */
export function endsOwnReturn(
  flight: Flight,
  link: string,
  type: string,
  modeAsked: number | undefined,
): boolean {
  const flow = executingFlow(flight)?.flow;
  if (flow?.agent_id !== link) return false;
  return flow.source === 'battery'
    ? type === 'land' || type === 'rtl'
    : flow.source === 'link_return' && modeAsked !== undefined;
}
