import { clamp } from '../../geometry/vector.js';
import type { Hardware } from '../firmware.js';
import type { RadioFrame } from '../pilot/radio.js';
import type { Px4Parameter } from './parameters.js';

const SLOTS = 6;
/** rc_update.cpp ignores the first 100 ms of a signal that comes back. */
const REGAINED_AFTER_S = 0.1;

/** PX4's reading of its receiver (rc_update.cpp and ManualControl.cpp). */
export class RcInput {
  /** The last frame, and when it came. A frame in failsafe counts. */
  last: { pulsesUs: readonly number[]; atS: number } | undefined;
  readonly #hardware: Hardware<Px4Parameter>;
  #failedS = -Infinity;
  #validS = 0;
  #previousSlot: number | undefined;
  #slot: number | undefined;

  constructor(hardware: Hardware<Px4Parameter>) {
    this.#hardware = hardware;
  }

  /** With no radio at all, the pilot's sticks are a ground station's joystick, which is never lost. */
  get lost(): boolean {
    const { board, parameters, pilot } = this.#hardware;
    return pilot.radio !== undefined && board.timeS - this.#validS > parameters.get('COM_RC_LOSS_T');
  }

  /** The switch's new slot, from 0, in the step in which it takes effect. */
  step(frame: RadioFrame | undefined): number | undefined {
    const { board } = this.#hardware;
    if (this.lost) this.#slot = undefined;
    if (!frame) return undefined;
    this.last = { pulsesUs: frame.pulsesUs, atS: board.timeS };
    if (frame.failsafe) this.#failedS = board.timeS;
    if (board.timeS - this.#failedS < REGAINED_AFTER_S) return undefined;
    this.#validS = board.timeS;

    const slot = this.#slotIn(frame);
    const steady = slot === this.#previousSlot;
    this.#previousSlot = slot;
    if (!steady || slot === this.#slot) return undefined;
    // Where the switch is found, at boot or after a loss, selects a mode only before arming.
    const selects = this.#slot !== undefined || !board.armed;
    this.#slot = slot;
    return selects ? slot : undefined;
  }

  #slotIn({ pulsesUs }: RadioFrame): number | undefined {
    const { parameters } = this.#hardware;
    const channel = parameters.get('RC_MAP_FLTMODE');
    const pulseUs = pulsesUs[channel - 1];
    if (pulseUs === undefined) return undefined;
    const trimUs = parameters.get(`RC${channel}_TRIM`);
    const endUs = parameters.get(pulseUs < trimUs ? `RC${channel}_MIN` : `RC${channel}_MAX`);
    const value =
      clamp((pulseUs - trimUs) / Math.abs(endUs - trimUs), -1, 1) * parameters.get(`RC${channel}_REV`);
    return Math.min(Math.floor(((value + 1.05) * SLOTS + 1 / SLOTS) / 2.1 + 1 / SLOTS), SLOTS - 1);
  }
}
