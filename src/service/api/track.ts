import { randomUUID } from 'node:crypto';
import { offsetNedM } from '../../geometry/place.js';
import { horizontalLength } from '../../geometry/vector.js';
import type { TrackPage } from '../../schema/api.js';
import type { TrackFix } from './protocol.js';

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

  add(fix: TrackFix, isArmed: boolean): void {
    if (isArmed && !this.#wasArmed) this.#replace([], FIRST_SPACING_M);
    const last = this.#points.at(-1);
    const trusted = fix.isTrusted && (!last || fix.atS - this.#lastS <= MAX_SILENCE_S);
    const isInFlight = isArmed || this.#wasArmed;
    [this.#wasArmed, this.#lastS] = [isArmed, fix.atS];
    const from = last && { latitudeDeg: last.latitude_deg, longitudeDeg: last.longitude_deg };
    const isNear = from && horizontalLength(offsetNedM(from, fix)) < this.#spacingM;
    if (!isInFlight || (isNear && last.trusted === trusted)) return;
    this.#points.push({ latitude_deg: fix.latitudeDeg, longitude_deg: fix.longitudeDeg, trusted });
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
