import { randomUUID } from 'node:crypto';
import type { TrackPage } from '../../schema/api.js';
import type { TrackFix } from '../../schema/views.js';

const MAX_POINTS = 4000;
const FIRST_SPACING_M = 0.5;
/** After a longer silence, nobody knows the way between two points. */
const MAX_SILENCE_S = 3;

/** Where the vehicle has been since it last armed. It is kept here, so that a page that reloads has it all. */
export class Track {
  #edition = randomUUID();
  #points: TrackPage['points'] = [];
  #spacingM = FIRST_SPACING_M;
  #wasArmed = false;
  #lastS = -Infinity;

  add({ atS, ...point }: TrackFix, isArmed: boolean): void {
    if (isArmed && !this.#wasArmed) this.#replace([], FIRST_SPACING_M);
    const last = this.#points.at(-1);
    const trusted = point.trusted && (!last || atS - this.#lastS <= MAX_SILENCE_S);
    const isInFlight = isArmed || this.#wasArmed;
    [this.#wasArmed, this.#lastS] = [isArmed, atS];
    const stepM =
      last &&
      Math.hypot(point.north_of_home_m - last.north_of_home_m, point.east_of_home_m - last.east_of_home_m);
    if (!isInFlight || ((stepM ?? Infinity) < this.#spacingM && last?.trusted === trusted)) return;
    this.#points.push({ ...point, trusted });
    if (this.#points.length > MAX_POINTS) this.#thin();
  }

  /** What a caller lacks who has the first `have` points of `edition`. */
  since(edition: string | undefined, have: number): TrackPage {
    const from = edition === this.#edition ? Math.min(have, this.#points.length) : 0;
    return { edition: this.#edition, from, points: this.#points.slice(from) };
  }

  #thin(): void {
    const joined = this.#points.map((point, index, all) => ({
      ...point,
      trusted: point.trusted && all[index - 1]?.trusted !== false,
    }));
    this.#replace(
      joined.filter((_point, index) => index % 2 === 0),
      this.#spacingM * 2,
    );
  }

  #replace(points: TrackPage['points'], spacingM: number): void {
    [this.#edition, this.#points, this.#spacingM] = [randomUUID(), points, spacingM];
  }
}
