import { fresh, isOnGround } from '../vehicle/state.js';
import { isArming, isLanding } from '../authority.js';
import type { GateFacts, MotionBar } from './gate.js';
import { modeIsFresh } from '../mode-change.js';
import { autopilotIsSilent } from '../upkeep/readiness.js';
import type { GuardState } from '../state.js';
import type { Flight } from '../step.js';

/** A kill or a takeover bars the agent at once, without waiting for the next cycle. */
function motionBar({
  killedS,
  authority,
  latch,
  notReady,
  stopping,
  decision,
}: GuardState): MotionBar | undefined {
  if (killedS !== undefined) return 'killed';
  if (authority.holder === 'pilot' || authority.holder === 'operator') return 'pilot_has_the_vehicle';
  if (authority.holder === 'failsafe') return 'failsafe_has_the_vehicle';
  if (latch) return 'latched';
  if (notReady !== undefined) return 'not_ready';
  if (stopping) return 'guard_stopping';
  return decision === 'proceed' ? undefined : 'state_not_trusted';
}

export const FACTS_WITHOUT_AUTOPILOT: GateFacts = {
  bar: 'not_ready',
  disarmed: false,
  onGround: false,
  modeIsFresh: false,
  agentIsFlying: false,
  landing: false,
  positionTrusted: false,
  mayPrimeOffboard: false,
  mayTakeOver: false,
};

export function gateFacts(flight: Flight): GateFacts {
  const { state, vehicle, autopilot, config, nowS } = flight;
  const { holder, agentHasFlown } = state.authority;
  const alive = state.killedS === undefined;
  const trusted = alive && state.notReady === undefined && state.level === 'known';
  const landed = fresh(vehicle.landed, nowS)?.state;
  const disarmed =
    !vehicle.armed &&
    !isArming(flight) &&
    !autopilotIsSilent(flight) &&
    (landed ?? 'on_ground') === 'on_ground';
  const intendsAnotherMode = [vehicle.mode, vehicle.intendedMode].every(
    (mode) => mode !== undefined && autopilot.modeKind(mode) !== 'setpoint',
  );
  return {
    bar: motionBar(state),
    disarmed,
    onGround: disarmed || landed === 'on_ground',
    modeIsFresh: modeIsFresh(flight),
    agentIsFlying: alive && !state.stopping && holder === 'agent' && !isOnGround(vehicle),
    landing: isLanding(flight) || state.ending?.mode === 'land' || state.latch?.descent !== undefined,
    positionTrusted: state.positionTrusted,
    mayPrimeOffboard: autopilot.needsSetpointsFirst && trusted && intendsAnotherMode,
    mayTakeOver:
      config.agent_may_take_over &&
      trusted &&
      holder === 'pilot' &&
      !agentHasFlown &&
      !vehicle.failsafe &&
      !isOnGround(vehicle) &&
      !isLanding(flight),
  };
}
