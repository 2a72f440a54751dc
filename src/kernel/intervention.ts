// From the cycle in which the guard takes the vehicle until the agent flies it again.
import { type Quaternion, rotate, tiltOf } from '../geometry/quaternion.js';
import { radians } from '../geometry/trigonometry.js';
import { length, subtract } from '../geometry/vector.js';
import type { NamedMode } from './vehicle/autopilot.js';
import { fresh } from './vehicle/state.js';
import { type Aim, type AttitudeHold, holdCommand, newAttitudeHold } from './hold/attitude-hold.js';
import { agentsMode } from './authority.js';
import { fallbackMode, hasFailed, isIn } from './mode-change.js';
import { announce, inWords } from './output/notices.js';
import type { Order } from './order.js';
import { mayBrake } from './hold/response.js';
import type { Flight } from './step.js';

export interface Intervention {
  /** `parked`: braked after a recovery, until a silent agent speaks. */
  phase: 'holding' | 'recovering' | 'parked';
  /** Of this phase. */
  sinceS: number;
  resumeMode: number;
  attitude: AttitudeHold;
  /** Which of the autopilot's hold modes is in use. */
  holdModeIndex: number;
  /** The brake gets one try in a hold, so that modes cannot flap. */
  brake: 'untried' | 'engaged' | 'spent';
  /** When the vehicle was last seen to obey. */
  obeyedS: number;
  agentSpoke: boolean;
  /** See early-landing.ts. */
  earlyLanding?: 'begun' | 'withdrawn';
  /** See stepped-landing.ts. */
  step?: 'catching' | 'sinking' | 'given_up';
}

export const RECENT_HOLDS_S = 60;
/** A level vehicle drifts with the wind, so the autopilot's brake takes over when it can be trusted. */
const LEVEL_BEFORE_BRAKE_S = 1;
const TRY_NEXT_MODE_S = 1.2;
/** More than a height estimate drifts in a flight. */
const WELL_BELOW_HOME_M = 10;
const MAX_DISOBEDIENCE_S = 1.5;
const MAX_TARGET_MISS_RAD = radians(4);
const MAX_ATTITUDE_MISS_RAD = radians(20);
/** The autopilot's target lags a lean that is changing. */
const LAG_SHARE = 0.5;

/** Never a manual mode that a pilot chose and Resume left in place: by then nobody may be at the sticks. */
function modeToResume(flight: Flight): number {
  const { state, vehicle, autopilot } = flight;
  const mode = agentsMode(flight);
  const isManual = autopilot.modeKind(mode) === 'other' && mode !== autopilot.missionMode;
  const isPilots = mode === vehicle.mode && !state.authority.modeIsOurs;
  return isManual && isPilots ? autopilot.holdModes[0].mode : mode;
}

/** Keeps the mode to go back to when a hold begins before the last recovery has ended. */
export function newIntervention(flight: Flight): Intervention {
  const { state, nowS } = flight;
  return {
    phase: 'holding',
    sinceS: nowS,
    resumeMode: state.intervention?.resumeMode ?? modeToResume(flight),
    attitude: newAttitudeHold(flight),
    holdModeIndex: state.paused ? flight.autopilot.holdModes.length - 1 : 0,
    brake: 'untried',
    obeyedS: nowS,
    agentSpoke: false,
  };
}

export function beginHold(flight: Flight, cause: string): void {
  const { state, nowS } = flight;
  state.intervention = newIntervention(flight);
  state.modeChange = undefined;
  state.recentHoldsS = [...state.recentHoldsS.filter((startS) => nowS - startS < RECENT_HOLDS_S), nowS];
  announce(flight, 'critical', 'hold_started', `hold, ${inWords(cause)}; the agent's motion is refused`);
}

/** Well below home, as after a launch from a hilltop, the ground is evidently not at home's height. */
export function isTooLowToHold({ vehicle, config }: Flight): boolean {
  const heightM = vehicle.heightM ?? NaN;
  return !(heightM < -WELL_BELOW_HOME_M || heightM >= config.min_hold_height_m);
}

/** The chord between two attitudes' verticals, which is nearly their angle. */
function missRad(reading: { attitude: Quaternion } | undefined, commanded: Quaternion): number {
  return reading ? length(subtract(rotate(reading.attitude, [0, 0, 1]), rotate(commanded, [0, 0, 1]))) : 0;
}

/** Neither autopilot acknowledges a setpoint, so look for its effect. */
function follows({ vehicle, nowS }: Flight, commanded: Quaternion): boolean {
  return (
    missRad(fresh(vehicle.attitudeTarget, nowS), commanded) <
      MAX_TARGET_MISS_RAD + LAG_SHARE * tiltOf(commanded) &&
    missRad(fresh(vehicle.attitude, nowS), commanded) < MAX_ATTITUDE_MISS_RAD
  );
}

export function isDisobeyed({ nowS }: Flight, hold: Intervention): boolean {
  return nowS - hold.obeyedS > MAX_DISOBEDIENCE_S;
}

/** The first hold mode that has not been refused, or entered to no effect. */
function holdMode(flight: Flight, hold: Intervention): NamedMode {
  const { holdModes } = flight.autopilot;
  const current = holdModes.findIndex(({ mode }) => mode === flight.vehicle.mode);
  hold.holdModeIndex = Math.max(hold.holdModeIndex, current);
  const chosen = holdModes[hold.holdModeIndex] ?? holdModes[0];
  const next = holdModes[hold.holdModeIndex + 1];
  if (!next || !(hasFailed(flight, chosen) || flight.nowS - hold.obeyedS > TRY_NEXT_MODE_S)) return chosen;
  hold.holdModeIndex++;
  hold.obeyedS = flight.nowS;
  return next;
}

/** The hold to send while another mode is awaited: silence would leave an old target or a coast in force. */
export function holdUntil(flight: Flight, hold: Intervention, awaited: NamedMode): Order['command'] {
  const takesSetpoints = flight.autopilot.modeKind(flight.vehicle.mode) === 'setpoint';
  if (isIn(flight, awaited) || !takesSetpoints || isTooLowToHold(flight)) return undefined;
  return holdCommand(flight, hold.attitude);
}

export function brakeOrder(flight: Flight, hold: Intervention, reason: string): Order {
  const mode = fallbackMode(flight, 'brake');
  hold.brake = 'engaged';
  hold.obeyedS = flight.nowS;
  return { kind: 'hold', reason, mode, command: holdUntil(flight, hold, mode) };
}

function leaveBrake(flight: Flight, hold: Intervention): void {
  if (hold.brake !== 'engaged') return;
  hold.brake = 'spent';
  hold.attitude = newAttitudeHold(flight);
}

/** The attitude hold, and the mode that takes it. */
export function attitudeOrder(
  flight: Flight,
  hold: Intervention,
  aim?: Aim,
): Pick<Order, 'mode' | 'command'> {
  const { autopilot, config, nowS } = flight;
  leaveBrake(flight, hold);
  const command = holdCommand(flight, hold.attitude, aim);
  // In Guided, ArduCopter's estimator failsafe would soon swap the steady hold for a Land that drifts.
  if (command?.type === 'steady' && !mayBrake(flight)) hold.holdModeIndex = autopilot.holdModes.length - 1;
  const mode = holdMode(flight, hold);
  if (config.monitor || (command && isIn(flight, mode) && follows(flight, command.attitude)))
    hold.obeyedS = nowS;
  return { mode, command };
}

export function holdOrder(flight: Flight, hold: Intervention): Order {
  const reason = `overall_${flight.state.level}`;
  const brakeIsDue =
    hold.brake === 'engaged'
      ? !hasFailed(flight, fallbackMode(flight, 'brake'))
      : hold.brake === 'untried' && flight.nowS - hold.sinceS >= LEVEL_BEFORE_BRAKE_S;
  if (brakeIsDue && mayBrake(flight)) return brakeOrder(flight, hold, reason);
  return { kind: 'hold', reason, ...attitudeOrder(flight, hold) };
}
