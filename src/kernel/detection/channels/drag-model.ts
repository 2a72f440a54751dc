// Drag follows airspeed. A spoofed GPS agrees with itself and with the estimator, but it cannot move
// the air. It looks like a change of wind, so only a miss beyond the gusts of this very flight counts.
import { length, subtract, type Vector3, ZERO } from '../../../geometry/vector.js';
import type { Channel } from '../channel.js';
import {
  type DragFit,
  type DragPoint,
  learnDrag,
  newDragFit,
  predictDragNedMps2,
  scatterMps2,
} from '../drag-fit.js';
import { type DragGauge, measureDrag, newDragGauge } from '../drag-gauge.js';
import { follow, followVector } from '../series.js';

/** A point is learnt only after this long with no bad score, since a spoof starts gently. */
const QUARANTINE_S = 20;
const POINT_SPACING_S = 0.25;
const MAX_POINT_WEIGHT_S = 1;
const MIN_LEARNT_S = 12;
/** A miss that nothing confirms for this long is taken for a new wind, which is then learnt. */
const NEW_WIND_S = 30;

/** Gusts come and go, so a miss that lasts is allowed fewer of them than a sudden one. */
const LASTING_S = 10;
const [SUDDEN_GUSTS, LASTING_GUSTS] = [4, 1.9];
/** A fit that has seen only this much flight is allowed twice as many. */
const DOUBT_S = 20;
/** Gusts grow with the wind, even if none has been met yet. */
const WIND_SHARE = 0.15;
/** The model's error for each m/s beyond the velocities that it has seen: always, and while they hardly varied. */
const [REACH_PER_S, UNTRIED_REACH_PER_S] = [0.08, 0.25];
/** The wind grows with height. This is for each metre from where the vehicle has lately flown. */
const SHEAR_PER_S2 = 0.05;
const SAME_AIR_M = 4;
const HEIGHT_MEMORY_S = 45;

interface State {
  gauge: DragGauge;
  waiting: DragPoint[];
  fit: DragFit;
  /** After a miss, it must come back within one gust to be good again. */
  alarmed: boolean;
  unconfirmedS: number;
  /** Integrated from the climb rate, and fading. */
  climbedM: number;
  lasting: { missNedMps2: Vector3; velocityNedMps: Vector3; atS: number } | undefined;
}

const initial = (): State => ({
  gauge: newDragGauge(),
  waiting: [],
  fit: newDragFit(),
  alarmed: false,
  unconfirmedS: 0,
  climbedM: 0,
  lasting: undefined,
});

function excessMps2(state: State, missNedMps2: Vector3, velocityNedMps: Vector3, gusts: number): number {
  const { fit, alarmed, climbedM } = state;
  const gustMps2 = Math.max(scatterMps2(fit), WIND_SHARE * length(predictDragNedMps2(fit, ZERO)));
  if (alarmed) return length(missNedMps2) - gustMps2;

  const doubt = DOUBT_S / fit.learntS;
  const reachMps =
    length(subtract(velocityNedMps, fit.mean.velocityNedMps)) - Math.sqrt(fit.velocityVariance);
  const reachMps2 = (REACH_PER_S + UNTRIED_REACH_PER_S / (1 + fit.velocityVariance)) * Math.max(0, reachMps);
  const shearMps2 = SHEAR_PER_S2 * Math.max(0, Math.abs(climbedM) - SAME_AIR_M);
  return length(missNedMps2) - gusts * gustMps2 * (1 + doubt * doubt) - reachMps2 - shearMps2;
}

function errorOf(state: State, { atS, dragNedMps2, velocityNedMps }: DragPoint): number {
  const { fit } = state;
  const missNedMps2 = subtract(dragNedMps2, predictDragNedMps2(fit, velocityNedMps));
  const lasting = (state.lasting ??= { missNedMps2: ZERO, velocityNedMps, atS });
  const stepS = Math.min(Math.abs(atS - lasting.atS), MAX_POINT_WEIGHT_S);
  lasting.missNedMps2 = followVector(lasting.missNedMps2, missNedMps2, stepS, LASTING_S);
  lasting.velocityNedMps = followVector(lasting.velocityNedMps, velocityNedMps, stepS, LASTING_S);
  lasting.atS = atS;
  return Math.max(
    0,
    excessMps2(state, missNedMps2, velocityNedMps, SUDDEN_GUSTS),
    excessMps2(state, lasting.missNedMps2, lasting.velocityNedMps, LASTING_GUSTS),
  );
}

function learnInTime({ waiting, fit }: State, point: DragPoint): void {
  if (!(Math.abs(point.atS - (waiting.at(-1)?.atS ?? NaN)) < POINT_SPACING_S)) waiting.push(point);
  const [oldest, next] = waiting;
  if (!oldest || !next || Math.abs(point.atS - oldest.atS) < QUARANTINE_S) return;
  learnDrag(fit, oldest, Math.min(Math.abs(next.atS - oldest.atS), MAX_POINT_WEIGHT_S));
  waiting.shift();
}

export const dragModel: Channel<State, 'drag_model'> = {
  expects: { drag_model: { sigma: 0.15, leastSigma: 0.07, unit: 'm/s²', suspects: 'position' } },
  initial,

  observe(state, sample, moment) {
    if (!moment.aloft) Object.assign(state, initial());
    const before = state.gauge.last?.position;
    const point = moment.aloft ? measureDrag(state.gauge, sample) : undefined;
    if (!point || !before) return undefined;
    const stepS = point.atS - before.bootS;
    state.climbedM = follow(state.climbedM - before.velocityNedMps[2] * stepS, 0, stepS, HEIGHT_MEMORY_S);
    const error = state.fit.learntS >= MIN_LEARNT_S ? errorOf(state, point) : undefined;
    state.alarmed = error !== undefined && moment.isMiss('drag_model', error);
    state.unconfirmedS =
      state.alarmed && !moment.isBad('drag_model', error ?? 0) ? state.unconfirmedS + stepS : 0;
    if (state.alarmed) state.waiting = [];
    else learnInTime(state, point);
    if (state.unconfirmedS > NEW_WIND_S) Object.assign(state, initial());
    return error === undefined ? undefined : { drag_model: error };
  },
};
