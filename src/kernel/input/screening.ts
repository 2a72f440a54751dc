// An agent's frame against the allow-list of the autopilot in hand, and the room on its link.
import { objectionTo, type Objection, isParsed } from '../gate/allow-list/allow-list.js';
import { allowListsFor } from '../gate/allow-list/lists.js';
import { judgeRate, type RateVerdict } from '../gate/stream-rates.js';
import type { Request } from '../mavlink/request.js';
import { flightOf, type Step } from '../step.js';
import { rateFacts } from '../upkeep/agent-streams.js';
import { wouldStarveStreams } from '../upkeep/transfers.js';
import { keptStreamsHz } from '../upkeep/requests.js';

const listsOf = ({ state }: Step) => allowListsFor(state.vehicle?.identity.autopilot);

export const autopilotParses = (step: Step, request: Request): boolean =>
  listsOf(step).every((list) => isParsed(list, request));

export function objectionToFields(step: Step, request: Request, disarmed: boolean): Objection | undefined {
  const setting = { parameters: step.state.vehicle?.parameters ?? {}, disarmed };
  for (const list of listsOf(step)) {
    const objection = objectionTo(list, request, setting);
    if (objection) return objection;
  }
  return undefined;
}

/** Once the autopilot is found, the guard asks for whichever of its own streams are slow. */
export function rateVerdict(step: Step, request: Request): RateVerdict {
  if (request.class !== 'stream_rate' && request.class !== 'read') return 'pass';
  const flight = flightOf(step);
  if (request.class === 'read')
    return flight && wouldStarveStreams(flight, request.frame) ? 'too_much_telemetry' : 'pass';
  return judgeRate(
    request,
    flight
      ? rateFacts(flight, keptStreamsHz(flight))
      : { neededHz: new Map(), asked: {}, mayInterrupt: true },
  );
}
