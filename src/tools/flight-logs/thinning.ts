/** Thins fast streams, each known by a key, to one message an interval. */
export class Thinning<Key> {
  readonly #intervalUs: number;
  readonly #keptUs = new Map<Key, number>();

  constructor(intervalS: number) {
    this.#intervalUs = intervalS * 1e6;
  }

  keeps(key: Key, stampUs: number): boolean {
    if (this.#intervalUs === 0 || Number.isNaN(stampUs)) return true;
    const sinceUs = stampUs - (this.#keptUs.get(key) ?? -Infinity);
    if (sinceUs >= 0 && sinceUs < this.#intervalUs) return false;
    this.#keptUs.set(key, stampUs);
    return true;
  }
}
