// Keeps the telemetry that the guard needs flowing: its heartbeat, streams, parameters and mode polls.
import { decode } from '../mavlink/codec.js';
import { CMD, common, minimal } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import type { Request } from '../mavlink/request.js';
import { isArming } from '../supervisor/view.js';
import { noteProbe, PROBE_PERIOD_S } from '../vehicle/link-clock.js';
import { autopilotIsSilent } from '../vehicle/state.js';
import { goesByOtherName } from '../vehicle/autopilot.js';
import { IMU_ID, RADIO_ID } from '../vehicle/stream-plan.js';
import { slowAgentStreams } from './agent-streams.js';
import { hasten, inferTransfer, reviewHaste } from './haste.js';
import { countBytes, judgeLink, planLink, tryFullRatesAgain } from './link-budget.js';
import { ECHO_ID, ECHO_INTERVAL_US } from './side-setpoints.js';
import { pollStalledStreams } from './stalled-streams.js';
import type { Stream } from './state.js';
import { countWitnessFrame, nextWiringParameter, requestWitnessStreams } from './witnesses.js';
import { announce } from '../output/notices.js';
import { type Flight, flightOf, isDue, type Step } from '../step.js';
import { sendCommand, sendToAutopilot, targetOf } from '../output/wire.js';

/** A short first look, so that the guard is soon ready but doesn't slow streams that already flow. */
const [FIRST_WINDOW_S, WINDOW_S] = [0.25, 2];
export const HEALTHY_SHARE = 0.7;
/** A stream that doesn't come, such as GPS indoors, is asked for less and less often. */
const MAX_RETRY_S = 10;
const PARAMETER_RETRY_S = 1;
/** In flight, for as long as no hold is possible without them. */
const URGENT_RETRY_S = 0.25;
/** Enough to notice a transmitter being switched on. */
const IDLE_RADIO_HZ = 5;
const STREAM_OFF = -1;
const RADIO_PARAMETER_RETRY_S = 0.3;
const STICK_TRIES = 4;
const BY_NAME = -1;

function streamOf({ state }: Step, messageId: number): Stream {
  return (state.upkeep.streams[messageId] ??= {
    count: 0,
    tries: 0,
    askedS: -Infinity,
    othersHz: 0,
    lowered: false,
    haste: 1,
    restoresLeft: 0,
  });
}

const hasRadio = ({ vehicle }: Flight) => vehicle.radio.heardS > -Infinity;

/** The pilot's channels are a large frame, and are wanted fast only once there is a radio. */
function neededStreamsHz(flight: Flight): Map<number, number> {
  const planned = Object.entries(flight.state.upkeep.link.ratesHz);
  const streamsHz = new Map(planned.map(([id, hz = 0]) => [Number(id), hz]));
  return hasRadio(flight) ? streamsHz : streamsHz.set(RADIO_ID, IDLE_RADIO_HZ);
}

/** The rates under which the guard answers an agent's request itself. They are the same on any link. */
export function keptStreamsHz(flight: Flight): Map<number, number> {
  const { witnessStreamsHz, streamsHz, radio } = flight.autopilot;
  return new Map([
    ...witnessStreamsHz,
    ...neededStreamsHz(flight),
    ...streamsHz,
    [RADIO_ID, hasRadio(flight) ? radio.streamHz : IDLE_RADIO_HZ],
    [ECHO_ID, 1e6 / ECHO_INTERVAL_US],
  ]);
}

/** Call as the guard answers an agent's request for less than it needs, so that the stream runs at the guard's rate. */
export function keepRate(flight: Flight, request: Request): void {
  noteRateRequest(flight, request);
  // On a slow link the agent may have asked for more than the guard does, and its request was not passed on.
  const stream = flight.state.upkeep.streams[request.command?.params[0] ?? NaN];
  if (stream) Object.assign(stream, { lowered: true, tries: 0 });
  // This one is otherwise asked for only while setpoints are flown.
  if (request.command?.params[0] === ECHO_ID && isDue(flight, 'kept echo', PARAMETER_RETRY_S))
    sendCommand(flight, { id: CMD.SET_MESSAGE_INTERVAL, params: [ECHO_ID, ECHO_INTERVAL_US] });
}

export function countFrame(flight: Flight, frame: Frame): void {
  const { messageId } = frame;
  countBytes(flight, frame);
  countWitnessFrame(flight, messageId);
  if (messageId in flight.state.upkeep.link.ratesHz) streamOf(flight, messageId).count++;
}

/** Call as another client's stream-rate request passes. The next cycle undoes what it lowered. */
export function noteRateRequest(flight: Flight, { frame, command }: Request): void {
  const streamsHz = neededStreamsHz(flight);
  if (command) {
    const [messageId, intervalUs] = command.params;
    const neededHz = streamsHz.get(Math.round(messageId));
    if (neededHz === undefined) return;
    const stream = streamOf(flight, Math.round(messageId));
    stream.othersHz = intervalUs > 0 ? 1e6 / intervalUs : 0;
    stream.lowered = !(stream.othersHz >= neededHz * stream.haste);
    return;
  }
  // Which messages a legacy stream id covers is the autopilot's business, so assume all of ours.
  const { reqMessageRate, startStop } = decode(common.RequestDataStream, frame);
  if (!flight.autopilot.quirks.takesLegacyStreamRequests) return;
  for (const messageId of flight.autopilot.witnessStreamsHz.keys())
    flight.state.upkeep.witnesses.tries[messageId] = 0;
  for (const [messageId, neededHz] of streamsHz) {
    if (messageId === IMU_ID) continue;
    streamOf(flight, messageId).lowered ||= startStop === 0 || reqMessageRate < neededHz;
  }
}

/** Every vehicle has an attitude, so the share of those that come tells of the link. */
function attitudeShare(flight: Flight, windowS: number): number {
  const id = common.Attitude.MSG_ID;
  return streamOf(flight, id).count / ((flight.state.upkeep.link.ratesHz[id] ?? NaN) * windowS);
}

/** A stream that flowed before the guard asked is not the guard's to slow. */
function followPlan(flight: Flight): void {
  for (const messageId of planLink(flight)) {
    const stream = streamOf(flight, messageId);
    if (stream.askedS === -Infinity) continue;
    if (messageId in flight.state.upkeep.link.ratesHz) stream.lowered = true;
    else sendCommand(flight, { id: CMD.SET_MESSAGE_INTERVAL, params: [messageId, STREAM_OFF] });
  }
}

function requestStreams(flight: Flight): void {
  const { state, nowS } = flight;
  const { upkeep } = state;
  const windowS = nowS - (upkeep.windowStartS ??= nowS);
  const windowIsOver = windowS >= (upkeep.firstWindow ? FIRST_WINDOW_S : WINDOW_S);
  const share = windowIsOver && !upkeep.firstWindow ? attitudeShare(flight, windowS) : 0;
  // With no attitude at all the link is down, and not full.
  if (share > 0) {
    inferTransfer(flight, windowS);
    judgeLink(flight, share, windowS);
  }
  followPlan(flight);
  reviewHaste(flight);
  // The guard's last run may have ended with it hastened.
  if (windowIsOver && upkeep.firstWindow && flight.vehicle.armed && flight.autopilot.quirks.slowsForTransfers)
    streamOf(flight, IMU_ID).lowered = true;
  if (share > 0 && share < flight.autopilot.quirks.starvedShare) {
    const slowedGroups = slowAgentStreams(flight, keptStreamsHz(flight));
    for (const messageId of neededStreamsHz(flight).keys())
      streamOf(flight, messageId).lowered ||= slowedGroups;
  }

  for (const [messageId, neededHz] of neededStreamsHz(flight)) {
    const stream = streamOf(flight, messageId);
    const slow = windowIsOver && stream.count < neededHz * windowS * HEALTHY_SHARE;
    hasten(flight, messageId, stream, windowIsOver);
    if (stream.lowered || (slow && nowS - stream.askedS >= Math.min(stream.tries * WINDOW_S, MAX_RETRY_S))) {
      // The guard's own rate first, since ArduCopter denies one that is too fast for its loop.
      const ownHz = neededHz * stream.haste;
      const isRaised = stream.tries === 0 && stream.othersHz > ownHz;
      for (const hz of isRaised ? [ownHz, stream.othersHz] : [ownHz])
        sendCommand(flight, { id: CMD.SET_MESSAGE_INTERVAL, params: [messageId, Math.round(1e6 / hz)] });
      stream.tries = stream.lowered ? 0 : stream.tries + 1;
      stream.askedS = nowS;
      stream.lowered = false;
    }
    if (windowIsOver && !slow) stream.tries = 0;
    if (windowIsOver) stream.count = 0;
  }
  if (windowIsOver) Object.assign(upkeep, { windowStartS: nowS, firstWindow: false });
}

export function requestParameter(flight: Flight, paramId: string): void {
  const fields = { ...targetOf(flight.vehicle), paramId, paramIndex: BY_NAME };
  sendToAutopilot(flight, common.ParamRequestRead, fields);
}

function requestParameters(flight: Flight): void {
  const { state, vehicle, autopilot } = flight;
  const unread = state.upkeep.unread.filter((name) => !goesByOtherName(autopilot, vehicle.parameters, name));
  if (unread.length === 0) return;
  const isUrgent = vehicle.armed && autopilot.thrustModel(vehicle.parameters) === undefined;
  if (!isDue(flight, 'parameters', isUrgent ? URGENT_RETRY_S : PARAMETER_RETRY_S)) return;
  for (const name of unread) requestParameter(flight, name);
}

/** A firmware may lack some of them, so they are asked for less and less often, and the guard never waits for them. */
function requestRadioParameters(flight: Flight): void {
  const { state, vehicle, autopilot } = flight;
  const intervalS = Math.min(state.upkeep.radioTries * RADIO_PARAMETER_RETRY_S, MAX_RETRY_S);
  if (!hasRadio(flight) || !isDue(flight, 'radio parameters', intervalS)) return;
  state.upkeep.radioTries++;
  for (const name of autopilot.radio.parameters(vehicle.parameters))
    if (vehicle.parameters[name] === undefined) requestParameter(flight, name);
}

/** A version may lack some of them, so the guard gives up. It waits for the others, since ArduPilot's queue is short. */
function requestStickParameters(flight: Flight): void {
  const { state, vehicle, autopilot } = flight;
  const isWanted = state.notReady === undefined && state.upkeep.stickTries < STICK_TRIES;
  if (!isWanted || !isDue(flight, 'stick parameters', PARAMETER_RETRY_S)) return;
  state.upkeep.stickTries++;
  for (const name of autopilot.sticks.parameters)
    if (vehicle.parameters[name] === undefined) requestParameter(flight, name);
}

/** Someone on another link may have changed a parameter without our hearing of it. */
export function readParametersAgain(flight: Flight): void {
  const { state, vehicle, autopilot } = flight;
  const ofRadio = autopilot.radio.parameters(vehicle.parameters).filter((name) => name in vehicle.parameters);
  state.upkeep.unread = [...autopilot.parameters, ...ofRadio];
  state.upkeep.stickTries = 0;
  tryFullRatesAgain(flight);
}

export function probeClock(flight: Flight): void {
  // A little early, so that jitter does not cost a whole cycle.
  if (!isDue(flight, 'probe', PROBE_PERIOD_S * 0.9)) return;
  noteProbe(flight.vehicle.clock, flight.timeNs);
  sendToAutopilot(flight, common.TimeSync, {
    ...targetOf(flight.vehicle),
    tc1: 0n,
    ts1: BigInt(flight.timeNs),
  });
}

export function pollMode(flight: Flight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const poll = ({ MSG_ID }: { MSG_ID: number }) =>
    sendCommand(flight, { id: CMD.REQUEST_MESSAGE, params: [MSG_ID] });
  if (vehicle.armed ? nowS - vehicle.heartbeatS > autopilot.pollAfterS : isArming(flight))
    poll(minimal.Heartbeat);
  // It tells a pilot's switch from a receiver's failsafe values.
  const { move } = state.supervisor.modes.switches;
  if (move?.isPilots === false && autopilot.radio.lossShowsWithinS > 0) poll(common.SysStatus);
}

/** Only to the autopilot: a script would take it for the vehicle's. Never as a ground station. */
function beat(step: Step): void {
  const { MavType, MavAutopilot, MavState } = minimal;
  const fields = {
    type: MavType.ONBOARD_CONTROLLER,
    autopilot: MavAutopilot.INVALID,
    systemStatus: MavState.ACTIVE,
    mavlinkVersion: 3,
  };
  // An autopilot that starts in MAVLink 1 switches when it hears MAVLink 2.
  sendToAutopilot(step, minimal.Heartbeat, fields, { version: 2 });
}

/** Call each cycle. */
export function keepUp(step: Step): void {
  if (isDue(step, 'heartbeat', 0.95)) beat(step);
  const flight = flightOf(step);
  if (!flight) return;
  const { upkeep } = step.state;
  probeClock(flight);
  if (autopilotIsSilent(flight.vehicle, flight.nowS)) {
    if (!upkeep.silent) announce(step, 'critical', 'autopilot_lost', 'no heartbeat from the autopilot');
    upkeep.silent = true;
    return;
  }
  pollStalledStreams(flight);
  requestStreams(flight);
  requestParameters(flight);
  requestRadioParameters(flight);
  requestStickParameters(flight);
  requestWitnessStreams(flight);
  const ofWiring = nextWiringParameter(flight);
  if (ofWiring !== undefined) requestParameter(flight, ofWiring);
  pollMode(flight);
}
