const SLOTS = 512;
/** Finer than the fastest cycle. */
const FIRST_SLOT_S = 1 / 64;

export interface Point {
  timeS: number;
  value: number;
}

/**
 * A series of any length in fixed memory. Each slot of time keeps its lowest and its highest point, so no
 * peak is ever lost, and the slots double in width whenever time outgrows them.
 */
export class Peaks {
  #slots: ([low: Point, high: Point] | undefined)[] = [];
  #slotS = FIRST_SLOT_S;

  /** `timeS` counts from 0. */
  add(timeS: number, value: number): void {
    while (timeS >= SLOTS * this.#slotS) this.#widen();
    this.#keep({ timeS, value });
  }

  get highest(): Point | undefined {
    let highest;
    for (const point of this.#points()) if (!highest || point.value > highest.value) highest = point;
    return highest;
  }

  /** The points in order, parted wherever there were none for `gapS`. */
  runs(gapS: number): Point[][] {
    const runs: Point[][] = [];
    // Two kept points can be two slots apart with no silence between them.
    const limitS = gapS + 2 * this.#slotS;
    let lastS = -Infinity;
    for (const point of this.#points()) {
      if (point.timeS - lastS > limitS) runs.push([]);
      runs.at(-1)?.push(point);
      lastS = point.timeS;
    }
    return runs;
  }

  #points(): Point[] {
    return this.#slots.flatMap((slot) => [...new Set(slot)].sort((a, b) => a.timeS - b.timeS));
  }

  #keep(point: Point): void {
    const slot = (this.#slots[Math.floor(point.timeS / this.#slotS)] ??= [point, point]);
    if (point.value < slot[0].value) slot[0] = point;
    if (point.value >= slot[1].value) slot[1] = point;
  }

  #widen(): void {
    const points = this.#points();
    this.#slots = [];
    this.#slotS *= 2;
    for (const point of points) this.#keep(point);
  }
}
