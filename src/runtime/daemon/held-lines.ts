/** Start-up takes a moment, and says little. Anything past this is dropped. */
const MAX_HELD_LINES = 256;

/** Holds log lines back until the start has succeeded, so that one that fails prints its cause alone. */
export class HeldLines {
  #held: (() => void)[] | undefined = [];

  add(log: () => void): void {
    if (!this.#held) log();
    else if (this.#held.length < MAX_HELD_LINES) this.#held.push(log);
  }

  release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const log of held) log();
  }
}
