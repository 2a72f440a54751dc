import type { Sender } from './protocol/codec.js';

/** `autopilot` is the firmware's own doing: a boot, a finished takeoff, or the end of a failsafe. */
export type ModeSetter = { by: 'pilot' | 'failsafe' | 'autopilot' } | { by: 'mavlink'; sender: Sender };

export type ModeChoice = ModeSetter & {
  /** From the start of the simulation. */
  atS: number;
  /** The mode that ran afterwards. It may be the one that ran before. */
  mode: string;
};

/** The truth of who set each mode, which no telemetry tells. A refused choice is not in it. */
export class ModeLog {
  readonly choices: ModeChoice[] = [];
  readonly #nowS: () => number;
  #setter: ModeSetter = { by: 'autopilot' };

  constructor(nowS: () => number) {
    this.#nowS = nowS;
  }

  /** Whatever mode is set during `act` is this setter's. */
  as<T>(setter: ModeSetter, act: () => T): T {
    const outer = this.#setter;
    this.#setter = setter;
    const result = act();
    this.#setter = outer;
    return result;
  }

  note(mode: string, setter = this.#setter): void {
    this.choices.push({ ...setter, atS: this.#nowS(), mode });
  }
}
