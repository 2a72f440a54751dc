/** Waits for the firmware's turn to end. One timer serves every wait, since there are thousands a second. */
export class Turn {
  readonly #timer: NodeJS.Timeout;
  #resolve: ((answered: boolean) => void) | undefined;

  constructor(timeoutS: number) {
    this.#timer = setTimeout(() => this.#settle(false), timeoutS * 1000);
  }

  /** Resolves to false if `end` is not called in time. */
  wait(): Promise<boolean> {
    this.#timer.refresh();
    return new Promise((resolve) => (this.#resolve = resolve));
  }

  end(): void {
    this.#settle(true);
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #settle(answered: boolean): void {
    this.#resolve?.(answered);
    this.#resolve = undefined;
  }
}
