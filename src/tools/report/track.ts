// Where the vehicle believed it was, thinned to what a map can show.
import type { Controller } from './control.js';

const MAX_POINTS = 2000;
const FIRST_SPACING_M = 0.02;
/** Longer than this without a position, and the line is broken: nobody knows the way between. */
const MAX_SILENCE_S = 3;
/** No estimate of a multicopter's position is further than around the world. */
const MAX_OFFSET_M = 4e7;

export interface Moment {
  timeS: number;
  controller: Controller;
  trusted: boolean;
  /** Above home. */
  heightM: number;
}

export interface TrackPoint extends Moment {
  eastM: number;
  northM: number;
  /** Counts the silences before this point. */
  leg: number;
}

export class Track {
  /** How long positions kept coming. */
  coveredS = 0;
  #kept: TrackPoint[] = [];
  #latest: TrackPoint | undefined;
  #spacingM = FIRST_SPACING_M;

  get points(): TrackPoint[] {
    const last = this.#latest;
    return last && last !== this.#kept.at(-1) ? [...this.#kept, last] : this.#kept;
  }

  add(moment: Moment, eastM: number, northM: number): void {
    if (!(Math.hypot(eastM, northM) < MAX_OFFSET_M)) return;
    const last = this.#latest;
    const silenceS = moment.timeS - (last ?? moment).timeS;
    const leg = (last?.leg ?? 0) + (silenceS > MAX_SILENCE_S ? 1 : 0);
    if (silenceS <= MAX_SILENCE_S) this.coveredS += silenceS;
    this.#latest = { ...moment, eastM, northM, leg };
    this.#offer(this.#latest);
    if (this.#kept.length > MAX_POINTS) this.#thin();
  }

  /** By distance and not by time, so that a jump or an excursion stays however brief it was. */
  #offer(point: TrackPoint): void {
    const last = this.#kept.at(-1);
    const isFar =
      !last ||
      Math.hypot(point.eastM - last.eastM, point.northM - last.northM, point.heightM - last.heightM) >=
        this.#spacingM;
    if (isFar || !isAlike(point, last)) this.#kept.push(point);
  }

  #thin(): void {
    const points = this.#kept;
    const changes = points.filter((point, index) => !isAlike(point, points[index - 1] ?? point)).length;
    if (changes > MAX_POINTS / 2) {
      // No spacing would drop these.
      this.#kept = points.filter((_point, index) => index % 2 === 0);
      return;
    }
    this.#kept = [];
    this.#spacingM *= 1.5;
    for (const point of points) this.#offer(point);
  }
}

/** Whether one stroke can join the two. */
export function isAlike(a: TrackPoint, b: TrackPoint): boolean {
  return a.leg === b.leg && a.controller === b.controller && a.trusted === b.trusted;
}
