// What a latch does: it brakes, returns or lands, by the autopilot's Land or by the guard's own descent.
import {
  amended,
  failed,
  flyBlind,
  handOver,
  holdAttitude,
  isAirborne,
  isDisobeyed,
  isLanding,
  kindSeen,
  type Now,
} from './hold.js';
import { fallbackMode } from './mode-requests.js';
import { critical, type Decision, type Transition } from './signals.js';
import { isHumansStop, type Named, type State } from './state.js';

/** ArduCopter takes this long to turn a climb into a descent. */
const DESCENT_START_S = 2.5;
/** A vehicle that has stopped sinking stands on something: it is levelled, and then handed over. */
const [LEVEL_AFTER_S, LAND_AFTER_S] = [0.3, 0.8];
/** Higher up it is more likely an updraft or a false climb rate, which Land would fly no better. */
const LAND_ALOFT_AFTER_S = 3;
/** Scripts for ArduCopter often send one setpoint a second. */
const STREAM_ENDS_S = 2;

const canAct = (now: Now) => isAirborne(now) && !now.blind && !now.stopping;

/** In place of a brake mode. Zero velocity trusts the estimate, and needs a guard that goes on running. */
const stopsBySetpoints = (now: Now) =>
  now.lacksBrake &&
  now.level === 'known' &&
  now.positionTrusted &&
  canAct(now) &&
  kindSeen(now) === 'setpoint';

/** Whether the guard should take a landing that is under way from the autopilot. A failsafe keeps its own. */
export const takesLandOver = (now: Now, isAgents: boolean): boolean =>
  (now.descent.isNeeded ||
    (isAgents && now.descent.savesDrift) ||
    (now.descent.isFlyable && now.fall.needsCatch)) &&
  canAct(now) &&
  !now.tooLowToHold &&
  now.modes.seen?.failsafe === false;

/**
 * Whether the guard should fly an operator's Land, which would fall. A Land that a pilot or a failsafe chose stays
 * theirs, whatever an operator has sent since. And once out of Land, an operator's stream would undo the descent.
 * A request that is on its way may be the operator's next mode, which ours would override.
 */
export function takesOperatorsLand({ human, land }: Named<'human_flies'>, now: Now): boolean {
  const { owner, pending, operatorStreamedS = -Infinity } = now.modes;
  const isOperators = human === 'operator' && (owner === 'operator' || owner === 'ours');
  const isLeftAlone = pending.length === 0 && now.nowS - operatorStreamedS >= STREAM_ENDS_S;
  // By the mode too: the report of a landing may outlast the Land that an operator has just broken off.
  const endsInLanding = kindSeen(now) === 'return' || now.modes.seen?.mode === now.autopilot.missionMode;
  const lands = kindSeen(now) === 'land' || (endsInLanding && isLanding(now));
  const wouldFall = lands && now.descent.isNeeded;
  return (
    isOperators && isLeftAlone && wouldFall && land !== 'final' && now.ready && takesLandOver(now, false)
  );
}

function beginDescent({ hold, latch }: Named<'latched'>, now: Now, isFromLand: boolean): Transition {
  const why = isFromLand ? `Land would ${now.descent.savesDrift ? 'drift' : 'fall'}` : 'landing without GPS';
  return {
    state: {
      name: 'descending',
      hold: { ...hold, obeyedS: now.nowS },
      latch,
      sankS: now.nowS + DESCENT_START_S,
      isFromLand,
    },
    notice: critical('descending', `${why}; the guard flies the descent`),
  };
}

function watchLand(state: Named<'latched'>, now: Now, reason: string): Transition {
  const { hold, latch, land } = state;
  if (land !== 'final' && takesLandOver(now, land === undefined)) return beginDescent(state, now, true);
  const mayCatch = land === 'caught' || (land !== 'final' && now.fall.needsCatch);
  if (!mayCatch || !now.fall.isFalling || !canAct(now))
    return { state, decision: { kind: 'engage_land', reason } };
  return {
    state: { name: 'catching', hold: { ...hold, obeyedS: now.nowS }, latch },
    notice: land === 'caught' ? undefined : critical('landing_in_steps', 'Land is falling, landing in steps'),
  };
}

export function latched(state: Named<'latched'>, now: Now): Transition {
  const { hold, latch, fallback, land } = state;
  const reason = `latched_${latch.cause}`;
  if (isLanding(now)) return watchLand(state, now, reason);
  if (!isAirborne(now)) return { state, decision: { kind: 'abstain_uncertain', reason } };
  if (now.blind) return flyBlind(state, now, reason);

  // A human's stop waits for ever, unless the position cannot be trusted.
  const hasWaited = fallback === 'brake' && !isHumansStop(latch) && now.nowS - latch.sinceS >= now.waitS;
  const goesOn =
    fallback === 'land' ? land !== undefined : !hasWaited && now.mayBrake && !failed(now, fallback);
  if (goesOn && fallback === 'brake' && isHumansStop(latch) && stopsBySetpoints(now)) {
    const command = { type: 'stop', why: 'for_operator' } as const;
    return { state: amended(state, { obeyedS: now.nowS }), decision: { kind: 'hold', reason, command } };
  }
  if (goesOn) return handOver(state, now, fallback, reason, land === 'final');
  if (now.descent.isBetter && canAct(now) && !isDisobeyed(hold, now)) return beginDescent(state, now, false);
  return { state: { ...state, fallback: 'land', land: 'asked' } };
}

/**
 * The steady hold, flown down to the ground, for when the autopilot's Land would drift, chase a false position or
 * fall. It ends in Land, which detects the touchdown and disarms.
 */
export function descending(state: Named<'descending'>, now: Now): Transition {
  const { hold, latch } = state;
  const decision: Decision = { kind: 'engage_land', reason: `latched_${latch.cause}` };
  const leave = (land: 'asked' | 'final'): State => ({
    name: 'latched',
    hold,
    latch,
    fallback: 'land',
    land,
  });
  const isFromLand = state.isFromLand && isLanding(now) && now.modes.seen?.failsafe === false;
  if (isLanding(now) && !isFromLand) return { state: leave('asked') };
  if (!isAirborne(now))
    return { state, decision: { ...decision, mode: fallbackMode(now.autopilot, 'land') } };
  if (now.blind) return flyBlind({ ...state, sankS: now.nowS + DESCENT_START_S }, now, decision.reason);

  const sankS = now.descent.sinks ? Math.max(state.sankS, now.nowS) : state.sankS;
  const stalledS = now.nowS - sankS;
  const isDown = stalledS > (now.descent.isNearGround ? LAND_AFTER_S : LAND_ALOFT_AFTER_S);
  if (isDown && !now.descent.isNearGround && !now.descent.isNeeded) return { state: leave('asked') };
  if (isDown || isDisobeyed(hold, now)) return { state: leave('final') };
  if (!now.descent.isFlyable || now.stopping) return { state: leave('asked') };
  const command = {
    type: 'hold',
    sinks: true,
    level: stalledS > LEVEL_AFTER_S,
  } as const;
  return holdAttitude({ ...state, sankS, isFromLand }, now, decision, command);
}

/**
 * Land flies the estimator's climb rate, and with a false one it falls. The level hold follows the barometer, but
 * under `hold: level` it may not descend. So it catches each fall and hands back to Land, all the way down.
 */
export function catching(state: Named<'catching'>, now: Now): Transition {
  const { hold, latch } = state;
  const landing = { name: 'latched', hold, latch, fallback: 'land' } as const;
  if (isDisobeyed(hold, now)) return { state: { ...landing, land: 'final' } };
  if ((now.fall.isCaught && !isLanding(now)) || !canAct(now))
    return { state: { ...landing, land: 'caught' } };
  return holdAttitude(state, now, { kind: 'engage_land', reason: `latched_${latch.cause}` });
}
