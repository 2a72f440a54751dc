// One mode request at a time, repeated until telemetry shows the mode. An acknowledgement alone
// proves nothing: PX4 accepts a request first and refuses it afterwards.
import type { NamedMode } from './vehicle/autopilot.js';
import { expectMode } from './authority.js';
import { notify } from './output/notices.js';
import type { Flight } from './step.js';
import { sendCommand } from './output/wire.js';

export interface ModeChange extends NamedMode {
  firstS: number;
  lastS: number;
  command: number;
  refused: boolean;
  seen: boolean;
}

const RETRY_S = 0.5;
const GIVE_UP_S = 1.5;

export function modeIsFresh({ vehicle, autopilot, nowS }: Flight): boolean {
  return nowS - vehicle.modeS < autopilot.maxModeAgeS;
}

export function fallbackMode({ autopilot }: Flight, request: 'brake' | 'land' | 'return'): NamedMode {
  return { request, mode: autopilot.fallbackModes[request] };
}

function changeTo({ state }: Flight, { mode }: NamedMode): ModeChange | undefined {
  return state.modeChange?.mode === mode ? state.modeChange : undefined;
}

export function isIn(flight: Flight, wanted: NamedMode): boolean {
  const asked = changeTo(flight, wanted) !== undefined;
  // Under --monitor nothing is sent, so the guard reasons as if it had been obeyed.
  if (flight.config.monitor && asked) return true;
  // PX4 flies a reposition in its brake mode, so being there is not enough: the brake is always asked for.
  return flight.vehicle.mode === wanted.mode && (asked || wanted.request !== 'brake');
}

export function hasFailed(flight: Flight, wanted: NamedMode): boolean {
  const change = changeTo(flight, wanted);
  if (!change || change.seen || isIn(flight, wanted)) return false;
  return change.refused || flight.nowS - change.firstS > GIVE_UP_S;
}

/** Asks for the mode if that is needed, due and safe. Returns whether it did. */
export function requestMode(flight: Flight, wanted: NamedMode): boolean {
  const { state, vehicle, autopilot, nowS } = flight;
  let change = changeTo(flight, wanted);
  if (isIn(flight, wanted)) {
    if (change) change.seen = true;
    else state.modeChange = undefined;
    return false;
  }
  if (change?.seen) change = undefined;
  if (!modeIsFresh(flight) || nowS - (change?.lastS ?? -Infinity) < RETRY_S) return false;

  const command = autopilot.commandFor(wanted.mode, vehicle.mode);
  if (!change) {
    const asking = flight.config.monitor ? 'would ask' : 'asking';
    notify(flight, 'info', 'mode_requested', `${asking} for ${autopilot.modeName(wanted.mode)}`);
  }
  state.modeChange = {
    ...wanted,
    firstS: nowS,
    refused: false,
    seen: false,
    ...change,
    command: command.id,
    lastS: nowS,
  };
  if (!flight.config.monitor) {
    expectMode(flight, { mode: wanted.mode, by: 'guard', command: command.id });
    sendCommand(flight, command);
  }
  return true;
}
