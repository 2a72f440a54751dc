import type { Hardware } from '../firmware.js';
import type { RadioFrame } from '../pilot/radio.js';
import type { CopterParameter } from './parameters.js';

/** RC_Channel::read_6pos_switch. */
const BAND_EDGES_US = [1231, 1361, 1491, 1621, 1750];
const [MIN_PULSE_US, MAX_PULSE_US] = [800, 2200];
/** SWITCH_DEBOUNCE_TIME_MS, less the rounding of summed steps. */
const DEBOUNCE_S = 0.2 - 1e-6;
/** FS_COUNTER in radio.cpp. */
const FAILSAFE_FRAMES = 3;

/** ArduCopter's reading of its receiver: the throttle failsafe, and the debounced mode switch. */
export class RcInput {
  /** The last frame, before any debouncing. It stays when the receiver falls silent. */
  pulsesUs: readonly number[] = [];
  failsafe = false;
  readonly #hardware: Hardware<CopterParameter>;
  #heardS = Infinity;
  #lowFrames = 0;
  #slot: number | undefined;
  #edge: { slot: number; atS: number } | undefined;

  constructor(hardware: Hardware<CopterParameter>) {
    this.#hardware = hardware;
  }

  /** As if the switch had stood there since before the flight. */
  settle(slot: number): void {
    this.#slot = slot;
  }

  /** The switch's new slot, from 0, in the step in which it takes effect. */
  step(frame: RadioFrame | undefined): number | undefined {
    const { board, parameters } = this.#hardware;
    const enabled = parameters.get('FS_THR_ENABLE') !== 0;
    if (frame) {
      this.pulsesUs = frame.pulsesUs;
      this.#heardS = board.timeS;
      const low = enabled && this.#pulseUs('RCMAP_THROTTLE') < parameters.get('FS_THR_VALUE');
      this.#lowFrames = Math.max(0, Math.min(this.#lowFrames + (low ? 1 : -1), FAILSAFE_FRAMES));
      if (this.#lowFrames === 0) this.failsafe = false;
      if (this.#lowFrames === FAILSAFE_FRAMES) this.failsafe = true;
    } else if (enabled && board.timeS - this.#heardS >= parameters.get('RC_FS_TIMEOUT')) {
      this.failsafe = true;
    }
    return this.failsafe || this.#lowFrames > 0 ? undefined : this.#debounce(board.timeS);
  }

  #debounce(timeS: number): number | undefined {
    const pulseUs = this.#pulseUs('FLTMODE_CH');
    if (pulseUs <= MIN_PULSE_US || pulseUs >= MAX_PULSE_US) return undefined;
    const slot = BAND_EDGES_US.filter((edgeUs) => pulseUs >= edgeUs).length;
    if (slot !== this.#edge?.slot) this.#edge = { slot, atS: timeS };
    if (slot === this.#slot || timeS - this.#edge.atS < DEBOUNCE_S) return undefined;
    this.#slot = slot;
    return slot;
  }

  #pulseUs(channel: CopterParameter): number {
    return this.pulsesUs[this.#hardware.parameters.get(channel) - 1] ?? 0;
  }
}
