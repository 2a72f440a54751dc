import { decode } from '../mavlink/codec.js';
import { CMD, minimal } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { type Request, requestIn } from '../mavlink/request.js';
import { expectMode } from './authority.js';
import { FACTS_WITHOUT_AUTOPILOT, gateFacts } from './gate-facts.js';
import { judge, type Verdict } from './gate.js';
import { notify } from './notices.js';
import { withMode } from './order.js';
import { agentResumes } from './recovery.js';
import { explainRefusal, replyAddress } from './replies.js';
import { type Flight, flightOf, isDue, type Step } from './step.js';
import { noteRateRequest } from './upkeep.js';
import { route } from './wire.js';

/** ArduPilot's default MAV_GCS_SYSID. */
const GROUND_STATION_SYSTEM_ID = 255;
const GROUND_STATION_TYPE: number = minimal.MavType.GCS;
const WARNING_PERIOD_S = 300;

function warnOfGroundStationHeartbeat(step: Step, link: string, frame: Frame): void {
  if (frame.messageId !== minimal.Heartbeat.MSG_ID) return;
  const { type } = decode(minimal.Heartbeat, frame);
  if (type !== GROUND_STATION_TYPE && frame.systemId !== GROUND_STATION_SYSTEM_ID) return;
  if (!isDue(step, `ground station ${link}`, WARNING_PERIOD_S)) return;
  const message = `${link} beats as a ground station, which masks the autopilot's data-link failsafe; give it the vehicle's system id and type 18`;
  notify(step, 'warning', 'agent_beats_as_ground_station', message);
}

/** Remembers what a frame that passed will do, so that its effect is not taken for a pilot's. */
export function notePassed(
  flight: Flight,
  request: Request,
  modeAsked: number | undefined,
  verdict: Verdict,
): void {
  const { state, vehicle, nowS } = flight;
  const { command, frame } = request;
  if (request.class === 'stream_rate') noteRateRequest(flight, request);
  if (request.act === 'arm' && !vehicle.armed) state.authority.arming = { byAgent: true, atS: nowS };
  if (command?.id === CMD.DO_PAUSE_CONTINUE) state.paused = command.params[0] === 0;
  if (command?.id === CMD.NAV_TAKEOFF) {
    vehicle.takeoffAmslM = Number.isFinite(command.params[6]) ? command.params[6] : undefined;
  }
  if (modeAsked !== undefined) {
    const by = verdict.action === 'pass' && verdict.exception === 'taking_over' ? 'usurper' : 'agent';
    expectMode(flight, { mode: modeAsked, by, command: command?.id ?? frame.messageId });
  }
}

/** An agent's frame passes as its original bytes, or not at all. */
export function fromAgent(step: Step, link: string, frame: Frame): void {
  const request = requestIn(frame, step.config.classify);
  const flight = flightOf(step);
  const modeAsked = flight?.autopilot.modeAskedBy(request);
  const facts = flight ? gateFacts(flight) : FACTS_WITHOUT_AUTOPILOT;
  const verdict = judge(
    request,
    modeAsked === undefined ? undefined : flight?.autopilot.modeKind(modeAsked),
    facts,
  );
  if (request.act === 'setpoint') step.state.agentSetpointS = step.nowS;
  warnOfGroundStationHeartbeat(step, link, frame);

  const entry = { link, to: [...step.links.autopilot], bytes: frame.bytes };
  if (verdict.action === 'pass') {
    const pass = () => route(step, { ...entry, verdict: 'passed', reason: verdict.exception });
    if (flight && !facts.bar) withMode(flight, agentResumes(flight, request, modeAsked), pass);
    else pass();
    if (flight) notePassed(flight, request, modeAsked, verdict);
    return;
  }

  const reason = verdict.action === 'refuse' ? verdict.refusal : `guard_asks_for_${verdict.ending}`;
  if (step.config.monitor) {
    route(step, { ...entry, verdict: 'would_refuse', reason });
    if (flight) notePassed(flight, request, modeAsked, verdict);
    return;
  }
  route(step, { ...entry, to: [], verdict: 'refused', reason });
  if (verdict.action === 'refuse') explainRefusal(step, link, request, verdict.refusal);
  else step.state.ending = { mode: verdict.ending, reply: replyAddress(step, link, request) };
}
