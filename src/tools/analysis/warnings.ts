/** A log with more troubles of one kind than this gets a count for the rest. */
const MAX_OF_A_KIND = 3;

export const inSeconds = (seconds: number): string => `${seconds.toFixed(1)} s`;

/** What a person should know about how a log was read. Its size is bounded. */
export class Warnings {
  readonly #lines: string[] = [];
  readonly #counts = new Map<string, number>();

  add(message: string): void {
    this.#lines.push(message);
  }

  /** @param kind In the plural, such as `gaps`. */
  addOneOf(kind: string, message: string): void {
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    if (count <= MAX_OF_A_KIND) this.add(message);
  }

  list(): string[] {
    const many = [...this.#counts].filter(([, count]) => count > MAX_OF_A_KIND);
    return [...this.#lines, ...many.map(([kind, count]) => `there are ${count} ${kind} in all`)];
  }
}
