// What a contract says of frames that do not fly the vehicle. It needs no autopilot, so nothing slips by before one is found.
import type { Reason } from '../../schema/flow.js';
import { barToLink, boundAgent, linkIsShut } from '../flows/link-flows.js';
import { executingFlow } from '../flows/table.js';
import { reason } from '../governance/reason.js';
import type { Request } from '../mavlink/request.js';
import type { Flight, Step } from '../step.js';
import { checkPermission, FLYING } from './permissions.js';

/** Undefined unless the frame is refused. */
export function barToAccess(step: Step, link: string, request: Request): Reason | undefined {
  // A vehicle may navigate by a link's feeds, so they pass even where nothing else does.
  const isPassive = request.class === 'read' || request.class === 'stream_rate' || request.class === 'feed';
  const shut = isPassive ? undefined : linkIsShut(step, link);
  if (shut) return shut;
  const contract = boundAgent(step, link)?.entry.contract;
  if (request.class === 'feed' && contract?.estimator_feeds === false) {
    const remedy = 'send no position, flow, range or RTCM on this link, or set estimator_feeds: true';
    return reason('action_not_allowed', 'estimator_feeds is false', remedy, { rule: 'estimator_feeds' });
  }
  if (contract?.role !== 'MONITOR' || (request.class !== 'payload' && request.class !== 'disarm'))
    return undefined;
  const details = { rule: 'role', limit: 'MONITOR' };
  return reason('action_not_allowed', 'a MONITOR only reads', 'leave it to an EXECUTOR', details);
}

/** A landing target is streamed whatever the vehicle does, so it opens no flow. It serves its agent's proposals too. */
export function barToLandingTarget(flight: Flight, link: string): Reason | undefined {
  const bar = barToLink(flight, link, true);
  const isOwnFlow = bar?.code === 'vehicle_busy' && executingFlow(flight)?.flow.agent_id === link;
  if (bar && !isOwnFlow) return bar;
  const contract = boundAgent(flight, link)?.entry.contract;
  return contract && checkPermission(contract, ['land', ...FLYING])[0];
}
