import { decode } from '../mavlink/codec.js';
import { CMD, minimal } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { type Request, requestIn } from '../mavlink/request.js';
import { expectMode } from '../authority.js';
import { noteRefusedMotion, notePassedMotion } from '../flows/link-flows.js';
import { FACTS_WITHOUT_AUTOPILOT, gateFacts } from '../gate/facts.js';
import { judge, type Verdict } from '../gate/gate.js';
import { notify } from '../output/notices.js';
import { withMode } from '../order.js';
import { sendPaced } from '../contracts/pace.js';
import { isMotion, judgeFeed, type Judgement, judgeUnderContract } from '../contracts/verdict.js';
import { noteAim, noteRefusedSetpoint } from '../contracts/watch.js';
import { agentResumes } from '../recovery.js';
import { explainFinding, explainRefusal, replyAddress } from '../output/replies.js';
import { type Flight, flightOf, isDue, type Step } from '../step.js';
import { noteRateRequest } from '../upkeep/requests.js';
import { route } from '../output/wire.js';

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

/** An agent's frame, and what BAUD's gate made of it. */
interface Arrival {
  link: string;
  request: Request;
  modeAsked: number | undefined;
  verdict: Verdict;
}

/** Under --monitor the frame passes all the same. Returns whether it was kept back. */
function withhold(
  step: Step,
  { link, request, modeAsked, verdict }: Arrival,
  reason: string,
  dfid?: string,
): boolean {
  const { monitor } = step.config;
  const to = monitor ? [...step.links.autopilot] : [];
  route(step, {
    link,
    to,
    verdict: monitor ? 'would_refuse' : 'refused',
    reason,
    dfid,
    bytes: request.frame.bytes,
  });
  const flight = flightOf(step);
  if (monitor && flight) notePassed(flight, request, modeAsked, verdict);
  return !monitor;
}

function pass(step: Step, { link, request, verdict }: Arrival, dfid?: string): void {
  const reason = verdict.action === 'pass' ? verdict.exception : undefined;
  route(step, {
    link,
    to: [...step.links.autopilot],
    verdict: 'passed',
    reason,
    dfid,
    bytes: request.frame.bytes,
  });
}

/** For a frame that both the gate and the contract let through. */
function admit(flight: Flight, arrival: Arrival, judgement: Judgement | undefined, isBarred: boolean): void {
  const { link, request, modeAsked, verdict } = arrival;
  const flies = judgement !== undefined && isMotion(request) && !isBarred;
  const dfid = flies ? notePassedMotion(flight, link, judgement.usage) : undefined;
  const paced = flies && !flight.config.monitor ? judgement.pacedNedMps : undefined;
  const forward = () => {
    if (paced) {
      withhold(flight, arrival, 'guard_flies_it_slower', dfid);
      sendPaced(flight, dfid, paced, request.frame);
    } else {
      pass(flight, arrival, dfid);
    }
  };
  if (judgement) noteAim(flight, link, request, judgement.intent, modeAsked);
  if (isBarred) forward();
  else withMode(flight, agentResumes(flight, request, modeAsked), forward);
  notePassed(flight, request, modeAsked, verdict);
}

/** An agent's frame passes as its original bytes, or not at all. BAUD's gate comes first, and then its contract. */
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
  const arrival = { link, request, modeAsked, verdict };
  if (request.act === 'setpoint') step.state.agentSetpointS = step.nowS;
  warnOfGroundStationHeartbeat(step, link, frame);

  if (verdict.action === 'refuse') {
    if (withhold(step, arrival, verdict.refusal)) explainRefusal(step, link, request, verdict.refusal);
    return;
  }
  const judgement =
    judgeFeed(step, link, request) ?? (flight && judgeUnderContract(flight, link, request, modeAsked));
  const finding = judgement?.findings[0];
  if (judgement && finding) {
    const dfid = flight && noteRefusedMotion(flight, link, judgement.findings);
    if (withhold(step, arrival, finding.code, dfid)) explainFinding(step, link, request, finding);
    if (flight && request.act === 'setpoint') noteRefusedSetpoint(flight, link, judgement);
  } else if (verdict.action === 'translate') {
    if (!withhold(step, arrival, `guard_asks_for_${verdict.ending}`)) return;
    step.state.ending = { mode: verdict.ending, reply: replyAddress(step, link, request) };
  } else if (flight) {
    admit(flight, arrival, judgement, facts.bar !== undefined);
  } else {
    pass(step, arrival);
  }
}
