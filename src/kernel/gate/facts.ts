import { linkFacts } from '../control/tell.js';
import type { Flight } from '../step.js';
import { mayPass } from '../supervisor/mode-requests.js';
import {
  holderOf,
  isArming,
  isKilled,
  isLatched,
  isSeenLanding,
  isStoppedByHuman,
} from '../supervisor/view.js';
import { autopilotIsSilent, fresh, isOnGround } from '../vehicle/state.js';
import type { GateFacts } from './gate.js';
import { motionBar } from './motion-bar.js';
import { isLanding } from './own-landing.js';

export const FACTS_WITHOUT_AUTOPILOT: GateFacts = {
  bar: 'not_ready',
  systemId: undefined,
  disarmed: false,
  onGround: false,
  modeIsFresh: false,
  agentIsFlying: false,
  landing: false,
  positionTrusted: false,
  mayPrimeOffboard: false,
  mayTakeOver: false,
  isOwnLanding: false,
};

/** `sender` is the agent's link. */
export function gateFacts(flight: Flight, sender = ''): GateFacts {
  const { state, vehicle, autopilot, config, nowS } = flight;
  const { supervisor } = state;
  const holder = holderOf(supervisor);
  const link = linkFacts(flight);
  const alive = !isKilled(supervisor);
  const trusted =
    alive && state.notReady === undefined && state.level === 'known' && !(vehicle.armed && link.blind);
  const landed = fresh(vehicle.landed, nowS)?.state;
  const disarmed =
    !vehicle.armed &&
    !isArming(flight) &&
    !autopilotIsSilent(vehicle, nowS) &&
    (landed ?? 'on_ground') === 'on_ground';
  const intendsAnotherMode = [vehicle.mode, vehicle.intendedMode].every(
    (mode) => mode !== undefined && autopilot.modeKind(mode) !== 'setpoint',
  );
  return {
    bar: motionBar(state),
    systemId: vehicle.identity.systemId,
    disarmed,
    onGround: disarmed || landed === 'on_ground',
    modeIsFresh: mayPass(supervisor.modes, link, autopilot, holder === 'pilot' ? 'pilot' : 'ours'),
    agentIsFlying:
      alive && !state.stopping && holder === 'agent' && !isStoppedByHuman(supervisor) && !isOnGround(vehicle),
    landing: isLanding(flight),
    isOwnLanding: state.ownLanding?.link === sender && autopilot.modeKind(vehicle.mode) === 'land',
    positionTrusted: state.positionTrusted,
    mayPrimeOffboard: autopilot.needsSetpointsFirst && trusted && intendsAnotherMode,
    mayTakeOver:
      config.agent_may_take_over &&
      trusted &&
      holder === 'pilot' &&
      !supervisor.modes.agentHasFlown &&
      !isLatched(supervisor) &&
      !vehicle.failsafe &&
      !isOnGround(vehicle) &&
      !isSeenLanding(flight),
  };
}
