// Who has the vehicle. No autopilot says who changed its mode, so a change is ours only if the
// agent or the guard has just asked for it, and a human's or a failsafe's otherwise.
import type { MessageOf } from '../schema/records.js';
import { isOnGround, type VehicleState } from './vehicle/state.js';
import { announce } from './output/notices.js';
import type { Flight } from './step.js';

export type Holder = MessageOf<'/decisions'>['holder'];

interface ModeAsk {
  mode: number;
  /** `usurper`: the agent, taking over from a pilot with the config's leave. */
  by: 'agent' | 'guard' | 'usurper';
  command: number;
  atS: number;
}

export interface Authority {
  holder: Holder;
  /** Mode requests that the autopilot may still act on. One for each mode at most. */
  asks: ModeAsk[];
  modeIsOurs: boolean;
  arming: { byAgent: boolean; atS: number };
  agentHasFlown: boolean;
  /** A human handed the vehicle back during the failsafe that is still reported. */
  failsafeAccepted: boolean;
  /** The agent's mode that ended, while it may yet prove to have ended by itself. */
  lost: { mode: number; atS: number } | undefined;
  /** An operator's command that took the vehicle from the agent, until the autopilot acts on it or not. */
  claim: { command: number; fromMode: number; toMode: number | undefined; atS: number } | undefined;
  operatorSteeredS: number;
  /** The operator took the vehicle from the agent with the sticks, and has done nothing else. */
  bySticksAlone: boolean;
}

/** Longer than one heartbeat period, so that the answer to a request is seen in time. */
const ASK_S = 1.5;
const MAX_ASKS = 8;
const CLAIM_S = 0.6;
const IDLE_STICKS_S = 2;

export function newAuthority(): Authority {
  return {
    holder: 'nobody',
    asks: [],
    modeIsOurs: false,
    arming: { byAgent: false, atS: -Infinity },
    agentHasFlown: false,
    failsafeAccepted: false,
    lost: undefined,
    claim: undefined,
    operatorSteeredS: -Infinity,
    bySticksAlone: false,
  };
}

function liveAsks({ state, nowS }: Flight): ModeAsk[] {
  return state.authority.asks.filter(({ atS }) => nowS - atS <= ASK_S);
}

export function expectMode(flight: Flight, ask: Omit<ModeAsk, 'atS'>): void {
  const { authority } = flight.state;
  const others = liveAsks(flight).filter(({ mode }) => mode !== ask.mode);
  // Asking for the present mode needs no answer, unless another request is ahead of it.
  if (ask.mode === flight.vehicle.mode && others.length === 0) authority.modeIsOurs ||= !flight.vehicle.armed;
  else authority.asks = [...others, { ...ask, atS: flight.nowS }].slice(-MAX_ASKS);
}

/** The mode that the agent has the vehicle in, or is about to. */
export function agentsMode(flight: Flight): number {
  return liveAsks(flight).findLast(({ by }) => by !== 'guard')?.mode ?? flight.vehicle.mode;
}

/** A landing that the guard began early, and may still withdraw, counts as part of the hold. */
export function isLanding(flight: Flight): boolean {
  const { state, vehicle, autopilot } = flight;
  if (state.intervention?.earlyLanding && !state.latch && !state.ending) return false;
  const kinds = [vehicle.mode, agentsMode(flight)].map((mode) => autopilot.modeKind(mode));
  return kinds.includes('land') || vehicle.landed?.state === 'landing';
}

/** An arm command went out, and a heartbeat may not have shown its effect yet. */
export function isArming({ state, nowS }: Flight): boolean {
  return nowS - state.authority.arming.atS <= ASK_S;
}

function give(flight: Flight, holder: Holder): void {
  const { authority } = flight.state;
  authority.holder = holder;
  authority.agentHasFlown ||= holder === 'agent';
  authority.lost = authority.claim = undefined;
  authority.bySticksAlone = false;
}

function takeOver(flight: Flight, holder: 'pilot' | 'operator' | 'failsafe'): void {
  const { state, vehicle, autopilot } = flight;
  if (state.authority.holder === 'agent') {
    const mode = autopilot.modeName(vehicle.mode);
    announce(
      flight,
      'warning',
      'takeover',
      `the ${holder} has the vehicle; it is in ${mode}, and the guard yields`,
    );
  }
  state.intervention = state.modeChange = undefined;
  give(flight, holder);
}

/** A human gives the vehicle to the agent. That clears a latch, but not a kill. */
export function handBack(flight: Flight): void {
  const { state, vehicle } = flight;
  if (state.latch)
    announce(flight, 'info', 'latch_cleared', 'latch cleared; a human handed the vehicle back');
  else if (state.authority.holder !== 'agent')
    announce(flight, 'info', 'handback', 'the agent has the vehicle');
  else return;
  state.latch = state.intervention = state.modeChange = state.ending = undefined;
  state.recentHoldsS = [];
  state.authority.failsafeAccepted = vehicle.failsafe;
  give(flight, 'agent');
}

/** An operator's command that flies the vehicle takes it at once, before any telemetry shows it. */
export function claimForOperator(flight: Flight, command: number, toMode: number | undefined): void {
  const { authority } = flight.state;
  const fromAgent = authority.holder === 'agent' || authority.claim !== undefined;
  takeOver(flight, 'operator');
  if (fromAgent) authority.claim = { command, fromMode: flight.vehicle.mode, toMode, atS: flight.nowS };
}

/** A refused command changed nothing, and must not leave the vehicle with nobody guarding it. */
export function commandRefused(flight: Flight, command: number): void {
  const { authority } = flight.state;
  const refused = authority.asks.findLastIndex((ask) => ask.command === command);
  authority.asks = authority.asks.filter((_ask, index) => index !== refused);
  if (authority.claim?.command === command) dropClaim(flight);
}

function dropClaim(flight: Flight): void {
  announce(
    flight,
    'warning',
    'handback',
    "guarding again; the autopilot did not take the operator's command",
  );
  give(flight, 'agent');
}

function reviewClaim(flight: Flight): void {
  const { authority } = flight.state;
  const { claim } = authority;
  if (!claim || flight.nowS - claim.atS < CLAIM_S) return;
  const ignored = claim.toMode !== undefined && claim.toMode !== claim.fromMode;
  if (ignored) dropClaim(flight);
  else authority.claim = undefined;
}

/**
 * Sticks do nothing in a setpoint mode, so the agent's last target is still being flown. Once they are idle
 * nobody has that vehicle, and a fault is the guard's to answer. Call in a cycle whose level is not `known`.
 */
export function reviewIdleSticks(flight: Flight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { bySticksAlone, operatorSteeredS } = state.authority;
  const isIdle = nowS - operatorSteeredS >= IDLE_STICKS_S;
  if (bySticksAlone && isIdle && autopilot.modeKind(vehicle.mode) === 'setpoint') dropClaim(flight);
}

type Reading = Pick<VehicleState, 'armed' | 'mode' | 'intendedMode' | 'modeS' | 'failsafe'>;

/** A failsafe goes on being reported after a pilot has switched to a manual mode. */
function failsafeChoseMode({ vehicle, autopilot }: Flight, before: Reading): boolean {
  const isManual = autopilot.modeKind(vehicle.mode) === 'other';
  const wasIntended = autopilot.announcesModes || vehicle.mode === vehicle.intendedMode;
  return vehicle.failsafe && !(before.failsafe && isManual && wasIntended);
}

function followModeChange(flight: Flight, before: Reading, ask: ModeAsk | undefined): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { authority } = state;
  if (ask) {
    if (ask.by === 'usurper' && authority.holder === 'pilot') handBack(flight);
  } else if (autopilot.modeKind(vehicle.mode) !== 'setpoint') {
    const wasAgents = authority.holder === 'agent';
    if (wasAgents && !vehicle.failsafe && autopilot.finished(before.mode, vehicle, nowS)) return;
    const human = authority.holder === 'operator' ? 'operator' : 'pilot';
    takeOver(flight, failsafeChoseMode(flight, before) ? 'failsafe' : human);
    if (wasAgents && !vehicle.failsafe) authority.lost = { mode: before.mode, atS: nowS };
  } else {
    // PX4 goes back to Offboard when a failsafe clears, and as it disarms after a landing.
    const landed = isOnGround(vehicle) && autopilot.modeKind(before.mode) === 'land';
    const cameBackByItself =
      autopilot.needsSetpointsFirst && (before.intendedMode === vehicle.mode || landed);
    // A ground station's "fly here" enters Guided too, but for the operator's own target.
    if (!cameBackByItself && !(nowS - authority.operatorSteeredS <= ASK_S)) handBack(flight);
  }
}

/** Call after each reading of the mode, with what the vehicle reported before it. */
export function followVehicle(flight: Flight, before: Reading): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { authority } = state;
  // A stall on the link delays the answers too, and they must not be taken for a human's choice.
  if (nowS - before.modeS > ASK_S) {
    for (const ask of authority.asks) if (ask.atS > before.modeS - ASK_S) ask.atS = nowS;
  }
  const changed = vehicle.mode !== before.mode;
  const ask = changed ? liveAsks(flight).find(({ mode }) => mode === vehicle.mode) : undefined;
  if (changed) {
    authority.modeIsOurs = ask !== undefined;
    authority.asks = authority.asks.filter((each) => each !== ask);
    authority.claim = undefined;
    state.paused = false;
  }
  authority.failsafeAccepted &&= vehicle.failsafe;

  if (!vehicle.armed) {
    if (before.armed) standDown(flight);
    return;
  }
  if (!before.armed) {
    const armedByAgent = isArming(flight) && authority.arming.byAgent && !(changed && !ask);
    const agents = armedByAgent || authority.modeIsOurs || autopilot.modeKind(vehicle.mode) === 'setpoint';
    give(flight, agents ? 'agent' : 'pilot');
  } else if (changed) {
    followModeChange(flight, before, ask);
  } else if (authority.lost && nowS - authority.lost.atS <= CLAIM_S) {
    if (autopilot.finished(authority.lost.mode, vehicle, nowS)) handBack(flight);
  } else {
    reviewClaim(flight);
  }
  // The fallback's landing is still the fallback's when a failsafe agrees with it.
  const fallbackLands = state.latch !== undefined && autopilot.modeKind(vehicle.mode) === 'land';
  const failsafeFlies = failsafeIsNew(flight) && autopilot.failsafeFlies(vehicle.mode) && !fallbackLands;
  if (authority.holder === 'agent' && failsafeFlies) takeOver(flight, 'failsafe');
}

export function failsafeIsNew({ state, vehicle }: Flight): boolean {
  return vehicle.failsafe && !state.authority.failsafeAccepted;
}

/** The flight is over, and with it every hold and latch. A kill outlasts it. */
export function standDown(flight: Flight): void {
  const { state } = flight;
  if (state.latch) announce(flight, 'info', 'latch_cleared', 'latch cleared; the vehicle has disarmed');
  state.latch = state.intervention = state.modeChange = state.ending = undefined;
  state.recentHoldsS = [];
  state.authority = newAuthority();
}
