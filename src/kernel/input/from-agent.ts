import { decode } from '../mavlink/codec.js';
import { minimal } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { type Request, requestIn } from '../mavlink/request.js';
import { withMode } from '../control/actuation.js';
import { notePassed } from '../control/passed.js';
import { agentIsOnSticks } from '../control/readings.js';
import { tell } from '../control/tell.js';
import { isInterrupted, modeToRestore } from '../supervisor/view.js';
import type { NamedMode } from '../vehicle/autopilot.js';
import { noteRefusedMotion, notePassedMotion } from '../flows/link-flows.js';
import { FACTS_WITHOUT_AUTOPILOT, gateFacts } from '../gate/facts.js';
import { judge, type Verdict } from '../gate/gate.js';
import { notify } from '../output/notices.js';
import { sendPaced } from '../contracts/pace.js';
import {
  isMotion,
  judgeFeed,
  type Judgement,
  judgeShutLink,
  judgeUnderContract,
} from '../contracts/verdict.js';
import { noteAim, noteRefusedSetpoint } from '../contracts/watch.js';
import { explainFinding, explainRefusal, replyAddress } from '../output/replies.js';
import { type Flight, flightOf, isDue, type Step } from '../step.js';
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
  const to = [...step.links.autopilot];
  route(step, { link, to, verdict: 'passed', reason, dfid, bytes: request.frame.bytes }, request);
  const flight = flightOf(step);
  if (flight) noteArrived(flight, arrival);
}

/** The mode that the frame needs, if the guard had stopped the vehicle in another. */
function resumeFor(flight: Flight, { request: { act }, modeAsked }: Arrival): NamedMode | undefined {
  if (!isInterrupted(flight.state.supervisor)) return undefined;
  const isTarget = act === 'setpoint' || act === 'goto';
  tell(flight, { type: 'agent_steers', isTarget, mode: modeAsked });
  return isTarget ? modeToRestore(flight.state.supervisor) : undefined;
}

/** For a frame that both the gate and the contract let through. */
function admit(flight: Flight, arrival: Arrival, judgement: Judgement | undefined, isBarred: boolean): void {
  const { link, request, modeAsked } = arrival;
  const flies = judgement !== undefined && isMotion(request) && !isBarred;
  const dfid = flies ? notePassedMotion(flight, link, judgement.usage) : undefined;
  const paced = flies ? judgement.pacedNedMps : undefined;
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
  // An agent that flew by the sticks is still at them while a hold refuses them.
  if (
    flight &&
    request.throttle === 'held' &&
    isInterrupted(step.state.supervisor) &&
    agentIsOnSticks(flight)
  )
    step.state.agentSticksS = step.nowS;
  warnOfGroundStationHeartbeat(step, link, frame);

  if (verdict.action === 'refuse') {
    if (withhold(step, arrival, verdict.refusal)) explainRefusal(step, link, request, verdict.refusal);
    return;
  }
  const judgement =
    judgeShutLink(step, link, request) ??
    judgeFeed(step, link, request) ??
    (flight && judgeUnderContract(flight, link, request, modeAsked));
  const finding = judgement?.findings[0];
  if (judgement && finding) {
    const dfid = flight && noteRefusedMotion(flight, link, judgement.findings);
    if (withhold(step, arrival, finding.code, dfid)) explainFinding(step, link, request, finding);
    if (flight && request.act === 'setpoint') noteRefusedSetpoint(flight, link, judgement);
  } else if (verdict.action === 'translate') {
    const { ending } = verdict;
    if (!withhold(step, arrival, `guard_asks_for_${ending}`) || !flight) return;
    tell(flight, { type: 'agent_ends', ending });
    step.state.pendingEnding = { ending, reply: replyAddress(step, link, request) };
  } else if (flight) {
    admit(flight, arrival, judgement, facts.bar !== undefined);
  } else {
    pass(step, arrival);
  }
}
