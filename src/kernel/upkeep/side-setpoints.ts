// Notices setpoints that reach the autopilot around the guard: over DDS, a second port or a radio. No
// autopilot says who steers it, but each reports the target that it flies, and that must be one that we saw.
import type { Echo } from './state.js';
import { length, subtract, ZERO } from '../../geometry/vector.js';
import { decode } from '../mavlink/codec.js';
import { CMD, common } from '../mavlink/dialect.js';
import type { Frame } from '../mavlink/frame.js';
import { fresh, isOnGround } from '../vehicle/state.js';
import { announce } from '../output/notices.js';
import { linkFacts } from '../control/tell.js';
import { ECHO_DELAY_S, fastestSentMps, hasReplacedTarget, IGNORES_XY, unsentMps } from './steering.js';
import { type Flight, isDue } from '../step.js';
import { sendCommand } from '../output/wire.js';

export const ECHO_ID = common.PositionTargetLocalNed.MSG_ID;
export const ECHO_INTERVAL_US = 500_000;
const [ASK_AFTER_S, ASK_AGAIN_S] = [1.5, 3];
/** Twelve echoes in a row are lost once in two million, on a link that loses 30%. */
const ECHO_GONE_S = 6;
/** Longer than ArduCopter's GUID_TIMEOUT can be. */
const VELOCITY_LASTS_S = 6;
const [TOLERANCE_M, TOLERANCE_MPS] = [1, 0.5];
/** AVOID_BACKUP_SPD and AVOID_BACKZ_SPD together, at their defaults. */
const BACKING_MPS = 1.1;
const [FOREIGN_ECHOES, FOREIGN_WITHIN_S] = [3, 10];
const REPEAT_S = 30;
const [IGNORES_Z, IGNORES_VX] = [0b100, 0b1000];
const NO_TARGET: Echo = { positionNedM: undefined, velocityNedMps: ZERO, atS: -Infinity };

function echoIn(frame: Frame, atS: number): Echo {
  const { typeMask, x, y, z, vx, vy, vz } = decode(common.PositionTargetLocalNed, frame);
  const hasPosition = (typeMask & IGNORES_XY) === 0 && Number.isFinite(x + y);
  // Where PX4 holds a height, the climb rate that it reports is its controller's.
  const hasHeight = (typeMask & IGNORES_Z) === 0 && Number.isFinite(z);
  return {
    positionNedM: hasPosition ? [x, y, hasHeight ? z : 0] : undefined,
    velocityNedMps: typeMask & IGNORES_VX ? ZERO : [vx || 0, vy || 0, hasHeight ? 0 : vz || 0],
    atS,
  };
}

function isForeign(flight: Flight, echo: Echo, explained: Echo): boolean {
  const { state, vehicle, autopilot, nowS } = flight;
  const { steering } = state;
  const { positionNedM, velocityNedMps } = explained;
  if (echo.positionNedM) {
    if (!positionNedM) return true;
    // ArduCopter moves a target that has a velocity.
    const isFixed = length(velocityNedMps) === 0;
    return isFixed && length(subtract(echo.positionNedM, positionNedM)) > TOLERANCE_M;
  }
  const mayAvoid = autopilot.quirks.turnsVelocitiesAside && vehicle.battery?.avoids;
  if (mayAvoid && length(echo.velocityNedMps) <= fastestSentMps(steering) + BACKING_MPS) return false;
  if (steering.last === 'attitude' && nowS - steering.targetS > ECHO_DELAY_S)
    return length(echo.velocityNedMps) > TOLERANCE_MPS;
  const isAsBefore =
    nowS - explained.atS < VELOCITY_LASTS_S &&
    length(subtract(echo.velocityNedMps, velocityNedMps)) <= TOLERANCE_MPS;
  if (nowS - steering.targetS > VELOCITY_LASTS_S)
    return !isAsBefore && length(echo.velocityNedMps) > TOLERANCE_MPS;
  return !isAsBefore && unsentMps(steering, echo.velocityNedMps) > TOLERANCE_MPS;
}

function report(flight: Flight, evidence: string): void {
  if (!isDue(flight, 'side setpoints', REPEAT_S)) return;
  const advice = 'look for DDS, a second port or a ground station; the guard cannot stop them';
  announce(flight, 'critical', 'side_setpoints', `setpoints bypass the guard; ${evidence}: ${advice}`);
}

/** Call with each POSITION_TARGET_LOCAL_NED of the autopilot's. */
export function takeEcho(flight: Flight, frame: Frame): void {
  const { state, nowS } = flight;
  const { sideWatch: watch, steering } = state;
  const followsGap = nowS - watch.echoS > ECHO_DELAY_S && steering.otherS > watch.echoS;
  watch.echoS = nowS;
  if (!watch.stretch) return;
  const echo = echoIn(frame, nowS);
  const isOpen = followsGap || nowS - Math.max(steering.otherS, watch.stretch.sinceS) <= ECHO_DELAY_S;
  // What was taken on trust may itself have come around the guard.
  if (hasReplacedTarget(steering, watch.stretch.sinceS) && linkFacts(flight).uplinkIsLive)
    watch.explained = NO_TARGET;
  if (isOpen || !watch.explained) {
    watch.explained = echo;
  } else if (isForeign(flight, echo, watch.explained)) {
    watch.foreignS = [...watch.foreignS, nowS].slice(-FOREIGN_ECHOES);
    if (nowS - (watch.foreignS.at(-FOREIGN_ECHOES) ?? -Infinity) <= FOREIGN_WITHIN_S)
      report(flight, 'the autopilot flies a target that did not pass through here');
  } else if (echo.positionNedM || length(echo.velocityNedMps) <= TOLERANCE_MPS) {
    watch.explained = echo;
  }
}

/** Attitude setpoints stop the echo. It is asked for only when it is missed, so as never to slow it. */
function reviewEcho(flight: Flight, sinceS: number): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { sideWatch: watch, steering } = state;
  if (steering.last === 'attitude' || vehicle.mode !== autopilot.holdModes[0].mode) {
    if (watch.echoS > -Infinity) watch.echoS = nowS;
    return;
  }
  const missedS = nowS - Math.max(watch.echoS, sinceS);
  if (missedS > ASK_AFTER_S && isDue(flight, 'echo', ASK_AGAIN_S))
    sendCommand(flight, { id: CMD.SET_MESSAGE_INTERVAL, params: [ECHO_ID, ECHO_INTERVAL_US] });
  if (missedS > ECHO_GONE_S && watch.echoS > sinceS)
    report(flight, 'the autopilot flies attitudes that did not pass through here');
}

/** Call each cycle. */
export function watchForSideSetpoints(flight: Flight): void {
  const { state, vehicle, autopilot, nowS } = flight;
  const { sideWatch: watch, steering } = state;
  const isSteered = autopilot.modeKind(vehicle.mode) === 'setpoint' && !isOnGround(vehicle);
  if (!isSteered || !fresh(vehicle.attitude, nowS)) {
    watch.stretch = watch.explained = undefined;
    return;
  }
  if (watch.stretch?.mode !== vehicle.mode) watch.stretch = { mode: vehicle.mode, sinceS: nowS };
  const { sinceS } = watch.stretch;
  reviewEcho(flight, sinceS);

  // PX4 leaves Offboard COM_OF_LOSS_T after the last setpoint. Only PX4 has that parameter.
  const unfedS = vehicle.modeS - Math.max(steering.setpointS, sinceS);
  const outlives = unfedS > (vehicle.parameters.COM_OF_LOSS_T ?? Infinity) + ECHO_DELAY_S;
  if (outlives && steering.last !== 'none' && !vehicle.failsafe)
    report(flight, 'the autopilot stays in Offboard, though none passes through here');
}
