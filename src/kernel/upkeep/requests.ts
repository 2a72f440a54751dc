// Keeps the telemetry that the guard needs flowing: its heartbeat, streams, parameters and mode polls.
import { decode } from '../mavlink/codec.js';
import { CMD, common, minimal } from '../mavlink/dialect.js';
import type { Request } from '../mavlink/request.js';
import { isArming } from '../authority.js';
import { announce } from '../output/notices.js';
import { autopilotIsSilent } from './readiness.js';
import { type Flight, flightOf, isDue, type Step } from '../step.js';
import { sendCommand, sendToAutopilot, targetOf } from '../output/wire.js';

interface Stream {
  /** Frames since the window began. */
  count: number;
  /** Requests since the stream was last healthy. */
  tries: number;
  askedS: number;
  /** The rate that another client asked for, so that we never lower it. */
  othersHz: number;
  lowered: boolean;
}

export interface Upkeep {
  streams: Partial<Record<number, Stream>>;
  windowStartS: number | undefined;
  firstWindow: boolean;
  /** Parameters to read, or to read again. */
  unread: string[];
  silent: boolean;
}

/** A short first look, so that the guard is soon ready but doesn't slow streams that already flow. */
const [FIRST_WINDOW_S, WINDOW_S] = [0.25, 2];
export const HEALTHY_SHARE = 0.7;
/** A stream that doesn't come, such as GPS indoors, is asked for less and less often. */
const MAX_RETRY_S = 10;
const PARAMETER_RETRY_S = 1;
const POLL_AFTER_S = 0.05;
const BY_NAME = -1;

export function newUpkeep(parameters: readonly string[] = []): Upkeep {
  return { streams: {}, windowStartS: undefined, firstWindow: true, unread: [...parameters], silent: false };
}

function streamOf({ state }: Step, messageId: number): Stream {
  return (state.upkeep.streams[messageId] ??= {
    count: 0,
    tries: 0,
    askedS: -Infinity,
    othersHz: 0,
    lowered: false,
  });
}

export function countFrame(flight: Flight, messageId: number): void {
  if (flight.autopilot.streamsHz.has(messageId)) streamOf(flight, messageId).count++;
}

/** Call as another client's stream-rate request passes. The next cycle undoes what it lowered. */
export function noteRateRequest(flight: Flight, { frame, command }: Request): void {
  const { streamsHz } = flight.autopilot;
  if (command) {
    const [messageId, intervalUs] = command.params;
    const neededHz = streamsHz.get(Math.round(messageId));
    if (neededHz === undefined) return;
    const stream = streamOf(flight, Math.round(messageId));
    stream.othersHz = intervalUs > 0 ? 1e6 / intervalUs : 0;
    stream.lowered = !(stream.othersHz >= neededHz);
    return;
  }
  // Which messages a legacy stream id covers is the autopilot's business, so assume all of ours.
  const { reqMessageRate, startStop } = decode(common.RequestDataStream, frame);
  if (flight.vehicle.identity.autopilot === 'px4') return;
  for (const [messageId, neededHz] of streamsHz) {
    streamOf(flight, messageId).lowered ||= startStop === 0 || reqMessageRate < neededHz;
  }
}

function requestStreams(flight: Flight): void {
  const { state, autopilot, nowS } = flight;
  const { upkeep } = state;
  const windowS = nowS - (upkeep.windowStartS ??= nowS);
  const windowIsOver = windowS >= (upkeep.firstWindow ? FIRST_WINDOW_S : WINDOW_S);

  for (const [messageId, neededHz] of autopilot.streamsHz) {
    const stream = streamOf(flight, messageId);
    const slow = windowIsOver && stream.count < neededHz * windowS * HEALTHY_SHARE;
    if (stream.lowered || (slow && nowS - stream.askedS >= Math.min(stream.tries * WINDOW_S, MAX_RETRY_S))) {
      const intervalUs = Math.round(1e6 / Math.max(neededHz, stream.tries === 0 ? stream.othersHz : 0));
      sendCommand(flight, { id: CMD.SET_MESSAGE_INTERVAL, params: [messageId, intervalUs] });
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
  const { unread } = flight.state.upkeep;
  if (unread.length === 0 || !isDue(flight, 'parameters', PARAMETER_RETRY_S)) return;
  for (const name of unread) requestParameter(flight, name);
}

export function pollMode(flight: Flight): void {
  const { vehicle, autopilot, nowS } = flight;
  const needed = vehicle.armed
    ? !autopilot.announcesModes && nowS - vehicle.modeS > POLL_AFTER_S
    : isArming(flight);
  if (needed) sendCommand(flight, { id: CMD.REQUEST_MESSAGE, params: [minimal.Heartbeat.MSG_ID] });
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
  if (autopilotIsSilent(flight)) {
    if (!upkeep.silent) announce(step, 'critical', 'autopilot_lost', 'no heartbeat from the autopilot');
    upkeep.silent = true;
    return;
  }
  requestStreams(flight);
  requestParameters(flight);
  pollMode(flight);
}
