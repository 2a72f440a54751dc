import type { Reason } from '../../schema/flow.js';
import { ADVICE, ATTEMPTS, MESSAGE_CLASSES } from '../mavlink/class-table.js';
import { RESULT } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { addressOf, type Request, requestIn } from '../mavlink/request.js';
import { takeVision } from './intake.js';
import { withMode } from '../control/actuation.js';
import { notePassed, throttleIn } from '../control/passed.js';
import { agentIsOnSticks } from '../control/readings.js';
import { tell } from '../control/tell.js';
import { isInterrupted, modeToRestore } from '../supervisor/view.js';
import type { NamedMode } from '../vehicle/autopilot.js';
import { noteRefusedMotion, notePassedMotion, opensNoFlow } from '../flows/link-flows.js';
import { takeLinkReturn } from '../flows/link-return.js';
import type { OwnAction } from '../flows/own-flows.js';
import { FACTS_WITHOUT_AUTOPILOT, gateFacts } from '../gate/facts.js';
import { type GateFacts, judge, judgeAddress, type Refusal, type Verdict } from '../gate/gate.js';
import { couldDerail } from '../gate/allow-list/allow-list.js';
import { noteLandingAsked } from '../gate/own-landing.js';
import { notify } from '../output/notices.js';
import { sendPaced } from '../contracts/pace.js';
import { isMotion, judgeAccess, type Judgement, judgeUnderContract } from '../contracts/verdict.js';
import { noteAim, noteRefusedSetpoint } from '../contracts/watch.js';
import { acknowledge, explainDrop, explainFinding, explainRefusal, replyAddress } from '../output/replies.js';
import { type Flight, flightOf, isDue, type Step } from '../step.js';
import {
  beatsAsGroundStation,
  hasBorrowedIds,
  isForOperators,
  isReport,
  noteComponent,
  noteRelayed,
} from '../output/routing.js';
import { mayCommand, route } from '../output/wire.js';
import { noteAgentRate } from '../upkeep/agent-streams.js';
import { noteTransfer } from '../upkeep/transfers.js';
import { keepRate } from '../upkeep/requests.js';
import { autopilotParses, objectionToFields, rateVerdict } from './screening.js';

const WARNING_PERIOD_S = 300;
/** Ten missed heartbeats. */
const NEIGHBOUR_S = 10;

function warnOfGroundStationHeartbeat(step: Step, link: string, frame: Frame): void {
  if (!beatsAsGroundStation(frame) || !isDue(step, `ground station ${link}`, WARNING_PERIOD_S)) return;
  const message = `${link} beats as a ground station, which masks the autopilot's data-link failsafe; give it the vehicle's system id and type 18`;
  notify(step, 'warning', 'agent_beats_as_ground_station', message);
}

/** An agent's frame, and what BAUD's gate made of it. */
interface Arrival {
  link: string;
  request: Request;
  modeAsked: number | undefined;
  verdict: Verdict;
}

function noteArrived(flight: Flight, { request, modeAsked, verdict }: Arrival): void {
  if (verdict.action === 'refuse' && verdict.refusal === 'other_vehicle') return;
  notePassed(flight, request, modeAsked, verdict.action === 'pass' && verdict.exception === 'taking_over');
}

/** Returns whether the frame was kept back, which it is not if the guard only monitors. */
function withhold(step: Step, arrival: Arrival, reason: string, dfid?: string): boolean {
  const { link, request } = arrival;
  const hasLeft = route(
    step,
    { link, to: [], verdict: 'refused', reason, dfid, bytes: request.frame.bytes },
    request,
  );
  const flight = flightOf(step);
  if (hasLeft && flight) noteArrived(flight, arrival);
  return !hasLeft;
}

function pass(step: Step, arrival: Arrival, dfid?: string): void {
  const { link, request, verdict } = arrival;
  const reason = verdict.action === 'pass' ? verdict.exception : undefined;
  const operators = isForOperators(request) ? step.links.operator : [];
  if (operators.length > 0) noteRelayed(step, request.frame);
  const to = [...step.links.autopilot, ...operators];
  route(step, { link, to, verdict: 'passed', reason, dfid, bytes: request.frame.bytes }, request);
  const flight = flightOf(step);
  if (flight) noteArrived(flight, arrival);
  if (flight) takeVision(flight, request.frame);
}

/** The mode that the frame needs, if the guard had stopped the vehicle in another. */
function resumeFor(flight: Flight, { request: { act }, modeAsked }: Arrival): NamedMode | undefined {
  if (!isInterrupted(flight.state.supervisor)) return undefined;
  const isTarget = act === 'setpoint' || act === 'goto';
  tell(flight, { type: 'agent_steers', isTarget, mode: modeAsked });
  return isTarget ? modeToRestore(flight.state.supervisor) : undefined;
}

/** Whether nothing is sent before this frame: no change of mode, and no end of another flow. */
function continuesStream(flight: Flight, { link, request }: Arrival): boolean {
  const { effects, state } = flight;
  return (
    request.act === 'setpoint' &&
    effects.length === 0 &&
    !isInterrupted(state.supervisor) &&
    opensNoFlow(flight, link)
  );
}

/** For a frame that both the gate and the contract let through. */
function admit(flight: Flight, arrival: Arrival, judgement: Judgement | undefined, isBarred: boolean): void {
  const { link, request, modeAsked } = arrival;
  const flies = judgement !== undefined && isMotion(request) && !isBarred;
  const paced = flies ? judgement.pacedNedMps : undefined;
  // The verdict ends here, and the rest only takes note.
  if (flight.onCleared && flies && !paced && continuesStream(flight, arrival)) flight.onCleared();
  const dfid = flies ? notePassedMotion(flight, link, judgement.usage) : undefined;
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
  else withMode(flight, resumeFor(flight, arrival), forward);
}

/** What is streamed whatever the vehicle does, or asks for nothing. A "no" to it would tell nobody anything. */
function isChatter({ frame, command, class: frameClass }: Request, why: string): boolean {
  const id = frame.messageId;
  if (command || ATTEMPTS.has(id)) return false;
  if (frameClass === 'read') return why === 'other_vehicle';
  return frameClass === 'never' ? !MESSAGE_CLASSES.has(id) : ADVICE.has(id) || frameClass === 'stream_rate';
}

function drop(step: Step, { link, request }: Arrival, reason: string): void {
  const hasLeft = route(
    step,
    { link, to: [], verdict: 'dropped', reason, bytes: request.frame.bytes },
    request,
  );
  if (!hasLeft) explainDrop(step, link, request, reason);
}

/** For an id that the firmware lacks. A ground station may know it, but its link may lead back to the autopilot. */
function passByAutopilot(step: Step, arrival: Arrival): void {
  const { link, request, verdict } = arrival;
  const reason = 'unknown_to_the_autopilot';
  const to = [...step.links.operator];
  const isRelayed = verdict.action === 'pass' && isForOperators(request) && !couldDerail(request.frame);
  if (!isRelayed || to.length === 0 || !mayCommand(step)) {
    drop(step, arrival, reason);
    return;
  }
  noteRelayed(step, request.frame);
  route(step, { link, to, verdict: 'passed', reason, bytes: request.frame.bytes });
}

function refuse(step: Step, arrival: Arrival, refusal: Refusal): void {
  const { link, request } = arrival;
  if (isChatter(request, refusal)) drop(step, arrival, refusal);
  else if (withhold(step, arrival, refusal)) explainRefusal(step, link, request, refusal);
}

function refuseUnderContract(step: Step, arrival: Arrival, judgement: Judgement, finding: Reason): void {
  const { link, request } = arrival;
  if (isChatter(request, finding.code)) {
    drop(step, arrival, finding.code);
    return;
  }
  const flight = flightOf(step);
  const dfid = flight && noteRefusedMotion(flight, link, judgement.findings);
  if (withhold(step, arrival, finding.code, dfid)) explainFinding(step, link, request, finding);
  if (flight && request.act === 'setpoint') noteRefusedSetpoint(flight, link, judgement);
}

/** The guard asks for the Land or the Return itself, and answers once it shows. */
function translate(
  flight: Flight,
  arrival: Arrival,
  ending: 'land' | 'return',
  intent: Judgement['intent'],
): void {
  if (!withhold(flight, arrival, `guard_asks_for_${ending}`)) return;
  if (intent) noteAim(flight, arrival.link, arrival.request, intent, arrival.modeAsked);
  tell(flight, { type: 'agent_ends', ending });
  flight.state.pendingEnding = { ending, reply: replyAddress(flight, arrival.link, arrival.request) };
}

/** The agent is told yes, and sees no Return mode. */
function flyHomeInstead(flight: Flight, arrival: Arrival, own: OwnAction): void {
  const { link, request } = arrival;
  if (!withhold(flight, arrival, 'guard_flies_it_home')) return;
  takeLinkReturn(flight, link, own);
  acknowledge(flight, replyAddress(flight, link, request), RESULT.ACCEPTED);
}

/** The stream goes on at the guard's rate. A client that is told "no" would give up, as MAVSDK's examples do. */
function answerRate(flight: Flight, { link, request }: Arrival): void {
  route(flight, {
    link,
    to: [],
    verdict: 'consumed',
    reason: 'guard_keeps_its_rate',
    bytes: request.frame.bytes,
  });
  keepRate(flight, request);
  acknowledge(flight, replyAddress(flight, link, request), RESULT.ACCEPTED);
}

function arrive(step: Step, link: string, request: Request, facts: GateFacts): Arrival {
  const { frame, targetSystem } = request;
  const autopilot = flightOf(step)?.autopilot;
  const modeAsked = autopilot?.modeAskedBy(request);
  const hasNeighbour = step.nowS - step.state.routing.neighbourS < NEIGHBOUR_S;
  const addressing = {
    hasBorrowedIds: hasBorrowedIds(step, frame),
    isReport: isReport(request),
    reachesNeighbour: hasNeighbour && targetSystem === 0 && addressOf(frame) !== undefined,
  };
  if (!addressing.hasBorrowedIds) noteComponent(step, link, frame);
  const addressed = judgeAddress(request, addressing, facts);
  if (addressed.action !== 'pass') return { link, request, modeAsked, verdict: addressed };
  const kind = modeAsked === undefined ? undefined : autopilot?.modeKind(modeAsked);
  return { link, request, modeAsked, verdict: judge(request, kind, facts) };
}

/** An agent that flew by the sticks is still at them while a hold refuses them. */
function noteSticksInHold(flight: Flight, frame: Frame): void {
  if (
    isInterrupted(flight.state.supervisor) &&
    agentIsOnSticks(flight) &&
    throttleIn(flight, frame) === 'held'
  )
    flight.state.agentSticksS = flight.nowS;
}

/** For a frame that nothing objects to. */
function accept(
  flight: Flight,
  arrival: Arrival,
  judgement: Judgement | undefined,
  how: { isAnswered: boolean; isBarred: boolean },
): void {
  const { link, request, verdict, modeAsked } = arrival;
  if (!isReport(request)) noteTransfer(flight, request.frame);
  if (request.class === 'stream_rate' && mayCommand(flight)) noteAgentRate(flight, request);
  if (modeAsked !== undefined && flight.autopilot.modeKind(modeAsked) === 'land')
    noteLandingAsked(flight, link);
  if (how.isAnswered && mayCommand(flight)) answerRate(flight, arrival);
  else if (judgement?.instead) flyHomeInstead(flight, arrival, judgement.instead);
  else if (verdict.action === 'translate') translate(flight, arrival, verdict.ending, judgement?.intent);
  else admit(flight, arrival, judgement, how.isBarred);
}

/** For a frame that BAUD's gate lets through. */
function screen(step: Step, arrival: Arrival, facts: GateFacts): void {
  const { link, request, modeAsked } = arrival;
  const flight = flightOf(step);
  const judgement =
    judgeAccess(step, link, request) ?? (flight && judgeUnderContract(flight, link, request, modeAsked));
  const objection = objectionToFields(step, request, facts.disarmed);
  const rate = objection ? 'pass' : rateVerdict(step, request);
  if (judgement?.findings[0]) refuseUnderContract(step, arrival, judgement, judgement.findings[0]);
  else if (objection) refuse(step, arrival, objection);
  else if (rate !== 'pass' && rate !== 'answer') refuse(step, arrival, rate);
  else if (flight)
    accept(flight, arrival, judgement, { isAnswered: rate === 'answer', isBarred: facts.bar !== undefined });
  else pass(step, arrival);
}

/** An agent's frame passes as its original bytes, or not at all: by BAUD's gate, its contract, and then its fields. */
export function fromAgent(step: Step, link: string, frame: Frame): void {
  const request = requestIn(frame, step.config.classify);
  const flight = flightOf(step);
  const facts = flight ? gateFacts(flight, link) : FACTS_WITHOUT_AUTOPILOT;
  const arrival = arrive(step, link, request, facts);
  if (request.act === 'setpoint') step.state.agentSetpointS = step.nowS;
  if (flight) noteSticksInHold(flight, frame);
  warnOfGroundStationHeartbeat(step, link, frame);

  if (!autopilotParses(step, request)) passByAutopilot(step, arrival);
  else if (arrival.verdict.action === 'refuse') refuse(step, arrival, arrival.verdict.refusal);
  else screen(step, arrival, facts);
}
