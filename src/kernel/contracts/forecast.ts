// Where a demand takes the vehicle before the guard could have stopped it. Zones are columns, so what
// happens over the ground and what happens in height are forecast apart, by the same rules.
import { add, dot, horizontal, length, scale, subtract, type Vector3, ZERO } from '../../geometry/vector.js';
import { stoppingOffsetNedM, withoutNoise } from '../limits/stopping.js';
import type { NavigationState } from '../limits/navigation.js';
import type { Demand } from './intent.js';

/** Offsets from the vehicle, and the velocity that it is asked for. */
export interface Forecast {
  /** Where it stops from the velocity that it has. Zero if the demand brakes as hard as a stop would. */
  coastNedM: Vector3;
  /** Where it stops from the velocity that it is about to have, or its target. */
  reachNedM: Vector3;
  /** Zero for a plain target, which the autopilot flies to at a speed of its own. */
  wantedNedMps: Vector3;
  /** The same without the pull of a target, which pace.ts keeps within the limits. */
  askedNedMps: Vector3;
}

export interface Part {
  of(vector: Vector3): Vector3;
  /** The most that the velocity changes before the guard sees it, and its answer arrives. */
  surgeMps: number;
}

export const OVER_GROUND: Part = { of: horizontal, surgeMps: 3 };
export const IN_HEIGHT: Part = { of: (vector) => [0, 0, vector[2]], surgeMps: 1.5 };

/** PX4's MPC_XY_P and MPC_Z_P, and ArduCopter's PSC_POSXY_P, are all about this. */
export const POSITION_GAIN_PER_S = 1;
/** An acceleration acts for this long before a stop takes hold. */
const PUSH_S = 0.5;
/** A stream that was stopped is judged by where it would lead, or it would lurch on as soon as it stood still. */
const BARRED_PUSH_S = 5;
/** An attitude does not hold against the wind, so a stopped one must lean away by more than this. */
const BARRED_DRIFT_MPS = 1;
/** The cosine of 25°. */
const ALIGNED = 0.9;

const cosine = (a: Vector3, b: Vector3) => dot(a, b) / (length(a) * length(b));
const given = (vector: Vector3) => (Number.isNaN(length(vector)) ? undefined : vector);

export function shortened(vector: Vector3, max: number): Vector3 {
  const size = length(vector);
  return size > max ? scale(vector, max / size) : vector;
}

/** The velocity that the vehicle can have reached, on its way to the wanted one. */
export function surging({ surgeMps }: Part, velocity: Vector3, wanted: Vector3, lateS = 0): Vector3 {
  return add(velocity, shortened(subtract(wanted, velocity), surgeMps * (1 + lateS / PUSH_S)));
}

/** The autopilot slows down for a target by itself. Only a turn carries the vehicle wide of it. */
function toTarget(velocity: Vector3, offset: Vector3, lateS: number): Forecast {
  const alignment = cosine(velocity, offset);
  const stop = stoppingOffsetNedM(velocity, lateS);
  const coastNedM =
    alignment < -ALIGNED ? ZERO : alignment > ALIGNED ? shortened(stop, length(offset)) : stop;
  return { coastNedM, reachNedM: offset, wantedNedMps: ZERO, askedNedMps: ZERO };
}

function underPush(velocity: Vector3, push: Vector3, barred: Vector3, lateS: number): Forecast {
  const wantedNedMps = add(velocity, scale(push, lateS + (dot(push, barred) > 0 ? BARRED_PUSH_S : PUSH_S)));
  const reachNedM = stoppingOffsetNedM(add(wantedNedMps, shortened(barred, BARRED_DRIFT_MPS)), lateS);
  return {
    coastNedM: stoppingOffsetNedM(velocity, lateS),
    reachNedM,
    wantedNedMps,
    askedNedMps: wantedNedMps,
  };
}

function forecastPart(part: Part, where: NavigationState, demand: Demand, barredNedMps: Vector3): Forecast {
  const { lateS } = where;
  const velocity = part.of(withoutNoise(where.velocityNedMps));
  const barred = part.of(barredNedMps);
  const offset = given(part.of(subtract(demand.targetNedM, where.positionNedM)));
  const asked = given(part.of(demand.velocityNedMps));
  const push = given(part.of(demand.accelerationNedMps2)) ?? ZERO;
  const isPushed = length(push) > 0;
  if (!offset && !asked) return underPush(velocity, push, barred, lateS);
  if (offset && !isPushed && length(asked ?? ZERO) === 0) return toTarget(velocity, offset, lateS);

  const askedNedMps = add(asked ?? ZERO, scale(push, PUSH_S));
  const wanted = add(askedNedMps, scale(offset ?? ZERO, POSITION_GAIN_PER_S));
  // How hard a target pulls against a velocity depends on gains that the guard does not know.
  const brakes =
    !offset &&
    !isPushed &&
    dot(wanted, velocity) <= 0 &&
    cosine(subtract(wanted, velocity), velocity) < -ALIGNED;
  const soon = dot(wanted, barred) > 0 ? wanted : surging(part, brakes ? ZERO : velocity, wanted, lateS);
  const stop = stoppingOffsetNedM(soon, lateS);
  return {
    coastNedM: brakes ? ZERO : stoppingOffsetNedM(velocity, lateS),
    reachNedM: offset && length(offset) > length(stop) ? offset : stop,
    wantedNedMps: wanted,
    askedNedMps,
  };
}

/** `barredNedMps` is what the agent wanted when the guard last stopped it, or zero. */
export function forecast(where: NavigationState, demand: Demand, barredNedMps: Vector3): Forecast {
  const ground = forecastPart(OVER_GROUND, where, demand, barredNedMps);
  const height = forecastPart(IN_HEIGHT, where, demand, barredNedMps);
  return {
    coastNedM: add(ground.coastNedM, height.coastNedM),
    reachNedM: add(ground.reachNedM, height.reachNedM),
    wantedNedMps: add(ground.wantedNedMps, height.wantedNedMps),
    askedNedMps: add(ground.askedNedMps, height.askedNedMps),
  };
}
