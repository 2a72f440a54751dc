// The streams that agents have asked for. How many the link carries shows only once they flow.
import { hzOf, type RateFacts } from '../gate/stream-rates.js';
import { decode } from '../mavlink/codec.js';
import { CMD, common, MESSAGES } from '../mavlink/dialect.js';
import type { Request } from '../mavlink/request.js';
import { announce } from '../output/notices.js';
import { sendCommand, sendToAutopilot, targetOf } from '../output/wire.js';
import type { Flight } from '../step.js';

/** So five legacy requests in a row may stop the streams, for half of what makes an attitude stale. More may slow them. */
const [CREDIT_S, STOP_COST_S, SLOWING_COST_S] = [8, 2, 0.5];
const SLOW_HZ = 2;
/** Two of the windows in which streams are counted, and a round trip. */
const BLAMED_FOR_S = 5;
const MODEST_HZ = 5;

const isInterrupted = ({ state }: Flight) =>
  Object.values(state.upkeep.streams).some((each) => each?.lowered);

export function rateFacts(flight: Flight, neededHz: RateFacts['neededHz']): RateFacts {
  const { agentStreams, interruptedUntilS } = flight.state.upkeep;
  const hasCredit = interruptedUntilS - flight.nowS <= CREDIT_S;
  const isFree = !flight.autopilot.quirks.takesLegacyStreamRequests || isInterrupted(flight);
  return { neededHz, asked: agentStreams, mayInterrupt: isFree || hasCredit };
}

/** Call as an agent's request passes or is answered, before its effect on the guard's streams is noted. */
export function noteAgentRate(flight: Flight, { frame, command }: Request): void {
  const { upkeep } = flight.state;
  if (!command) {
    const { startStop, reqMessageRate, reqStreamId } = decode(common.RequestDataStream, frame);
    upkeep.agentGroups[reqStreamId] = { hz: startStop === 0 ? 0 : reqMessageRate, atS: flight.nowS };
    const costS = startStop === 0 || reqMessageRate < SLOW_HZ ? STOP_COST_S : SLOWING_COST_S;
    if (!isInterrupted(flight))
      upkeep.interruptedUntilS = Math.max(upkeep.interruptedUntilS, flight.nowS) + costS;
  } else if (MESSAGES.has(command.params[0])) {
    upkeep.agentStreams[command.params[0]] = { hz: hzOf(command.params[1]), atS: flight.nowS };
  }
}

/** Those that REQUEST_DATA_STREAM has just sped up. */
function slowGroups(flight: Flight): string[] {
  if (!flight.autopilot.quirks.takesLegacyStreamRequests) return [];
  return Object.entries(flight.state.upkeep.agentGroups).flatMap(([id, asked]) => {
    if (!asked || asked.hz <= MODEST_HZ || flight.nowS - asked.atS > BLAMED_FOR_S) return [];
    asked.hz = MODEST_HZ;
    const fields = { reqStreamId: Number(id), reqMessageRate: MODEST_HZ, startStop: 1 };
    sendToAutopilot(flight, common.RequestDataStream, { ...targetOf(flight.vehicle), ...fields });
    return `data stream ${id}`;
  });
}

/**
 * Call when the guard's streams are starved. It slows those that an agent has just asked for, and returns
 * whether that took a legacy request, which may have lowered the guard's own.
 */
export function slowAgentStreams(flight: Flight, neededHz: RateFacts['neededHz']): boolean {
  const groups = slowGroups(flight);
  const { agentStreams, streams } = flight.state.upkeep;
  const slowed = Object.entries(agentStreams).flatMap(([key, asked]) => {
    const id = Number(key);
    const hz = Math.max(neededHz.get(id) ?? 0, MODEST_HZ);
    if (!asked || asked.hz <= hz || flight.nowS - asked.atS > BLAMED_FOR_S) return [];
    asked.hz = hz;
    if (streams[id]) streams[id].othersHz = hz;
    sendCommand(flight, { id: CMD.SET_MESSAGE_INTERVAL, params: [id, Math.round(1e6 / hz)] });
    return MESSAGES.get(id)?.MSG_NAME ?? [];
  });
  slowed.push(...groups);
  if (slowed.length > 0)
    announce(
      flight,
      'warning',
      'streams_slowed',
      `link is full, slowed agent's streams; ${slowed.join(', ')}`,
    );
  return groups.length > 0;
}
