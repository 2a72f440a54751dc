// A demand against a contract's limits. It reads the state and changes nothing.
import { tiltOf } from '../../geometry/quaternion.js';
import { atan2, degrees } from '../../geometry/trigonometry.js';
import { add, GRAVITY_MPS2, horizontalLength, length, type Vector3, ZERO } from '../../geometry/vector.js';
import type { Terms } from '../limits/terms.js';
import type { Reason, Usage } from '../../schema/flow.js';
import { isOnGround } from '../vehicle/state.js';
import { checkStraight } from '../limits/airspace.js';
import { overLimit } from '../limits/over-limit.js';
import type { NavigationState } from '../limits/navigation.js';
import type { Flight } from '../step.js';
import { forecast, POSITION_GAIN_PER_S } from './forecast.js';
import type { Flying } from './intent.js';

export interface Check {
  findings: Reason[];
  usage: Usage;
}

type Maximum = 'max_speed_mps' | 'max_climb_rate_mps' | 'max_tilt_deg' | 'max_altitude_above_home_m';

/** For the estimate's error, and for overshoot. */
export const CLEARANCE_M = 1;
const VERTICAL_CLEARANCE_M = 0.5;
/** A velocity at the limit, turned into north and east as floats, may come out a little over it. */
const ROUNDING = 1.001;

export const noFindings = (): Check => ({ findings: [], usage: {} });

export function checkMaximum(
  check: Check,
  contract: Terms,
  rule: Maximum,
  value: number,
  remedy?: string,
): void {
  const limit = contract[rule];
  if (limit === undefined) return;
  if (value <= limit * ROUNDING) check.usage[rule] = Math.max(value / limit, check.usage[rule] ?? 0);
  else
    check.findings.push(
      overLimit(rule, limit, 'it would reach', value, remedy ?? `ask for at most ${limit}`),
    );
}

/** PX4 has no command that slows a climb which it flies by itself. */
export function checkOwnClimb(
  check: Check,
  { vehicle, autopilot }: Flight,
  contract: Terms,
  downM: number,
  isTakeoff: boolean,
): void {
  if (autopilot.quirks.limitsEverySpeed) return;
  const own = autopilot.ownSpeeds(vehicle.parameters);
  const [rateMps, parameter] =
    downM > 0
      ? [own.sinkMps, 'MPC_Z_VEL_MAX_DN']
      : isTakeoff
        ? [own.takeoffMps, 'MPC_TKO_SPEED']
        : [own.climbMps, 'MPC_Z_VEL_MAX_UP'];
  const reachedMps = Math.min(rateMps, Math.abs(downM) * POSITION_GAIN_PER_S);
  checkMaximum(check, contract, 'max_climb_rate_mps', reachedMps, `lower ${parameter}, or use setpoints`);
}

function tiltDeg({ attitude, demand }: Flying): number {
  if (attitude) return degrees(tiltOf(attitude));
  const pushMps2 = horizontalLength(demand.accelerationNedMps2);
  return pushMps2 > 0 ? degrees(atan2(pushMps2, GRAVITY_MPS2)) : 0;
}

export function checkLeg(
  flight: Flight,
  contract: Terms,
  where: NavigationState,
  offsetNedM: Vector3,
): Check {
  const { positionNedM, home } = where;
  const check = checkStraight(contract, home, positionNedM, add(positionNedM, offsetNedM), CLEARANCE_M);
  // Before take-off, scripts stream a target on the ground or a thrust of none.
  if (!isOnGround(flight.vehicle)) return check;
  return { ...check, findings: check.findings.filter(({ rule }) => rule !== 'min_altitude_above_home_m') };
}

/** `barredNedMps` is what the agent wanted when the guard last stopped it. */
export function checkFlying(
  flight: Flight,
  contract: Terms,
  where: NavigationState,
  flying: Flying,
  barredNedMps = ZERO,
): Check & { wantedNedMps: Vector3 } {
  const { demand, action } = flying;
  const { coastNedM, reachNedM, wantedNedMps, askedNedMps } = forecast(where, demand, barredNedMps);
  const [north, east, down] = reachNedM;
  const check = checkLeg(flight, contract, where, [
    north,
    east,
    down + Math.sign(wantedNedMps[2]) * VERTICAL_CLEARANCE_M,
  ]);
  if (check.findings.length === 0 && length(coastNedM) !== 0) {
    check.findings = checkLeg(flight, contract, where, coastNedM).findings;
  }

  const sinkMps = isOnGround(flight.vehicle) ? Math.min(askedNedMps[2], 0) : askedNedMps[2];
  checkMaximum(check, contract, 'max_speed_mps', flying.speedMps ?? horizontalLength(askedNedMps));
  checkMaximum(check, contract, 'max_climb_rate_mps', Math.abs(sinkMps));
  if (contract.max_tilt_deg !== undefined) checkMaximum(check, contract, 'max_tilt_deg', tiltDeg(flying));
  if (action !== 'setpoints') checkOwnClimb(check, flight, contract, down, action === 'takeoff');
  return { findings: check.findings, usage: check.usage, wantedNedMps };
}
