import { STEP_S } from '../flight/step.js';

/**
 * What the pilot can select. `position` is Loiter or Position, `altitude` is AltHold or Altitude, `brake`
 * is Brake or Hold, and `agent` is Guided or Offboard.
 */
export type SwitchPosition =
  'stabilized' | 'altitude' | 'position' | 'brake' | 'agent' | 'mission' | 'return' | 'land';

export interface RadioOptions {
  /** The six positions of the mode switch, from the shortest pulse to the longest. */
  positions?: readonly SwitchPosition[];
  /** Where the switch stands at the start. */
  at?: SwitchPosition;
}

/** A receiver that loses its transmitter puts out preset channels with the throttle cut, or nothing. */
export type RadioLoss = { switchTo: SwitchPosition } | 'silent';

export interface RadioFrame {
  /** From channel 1. */
  pulsesUs: readonly number[];
  /** SBUS's flag. No MAVLink message carries it. */
  failsafe: boolean;
}

export const DEFAULT_POSITIONS = ['altitude', 'position', 'brake', 'land', 'return', 'agent'] as const;
export const THROTTLE_CHANNEL = 3;
export const MODE_CHANNEL = 5;
const CHANNELS = 16;
const STEPS_PER_FRAME = 2;
const CUT_THROTTLE_US = 900;
/** Long enough for either autopilot to notice that the switch has left its place. */
const FLICK_S = 0.3;

/** The pilot's transmitter and the vehicle's receiver: 16 channels, 50 frames a second. */
export class Radio {
  readonly positions: readonly SwitchPosition[];
  readonly #slotsUs: readonly number[];
  #slot: number;
  #flick: { slot: number; steps: number } | undefined;
  #loss: { slot: number } | 'silent' | undefined;
  #steps = 0;

  /** `slotsUs` is the pulse of each position, as the transmitter was set up for this autopilot. */
  constructor(
    { positions = DEFAULT_POSITIONS, at }: RadioOptions & { at: SwitchPosition },
    slotsUs: readonly number[],
  ) {
    if (positions.length !== slotsUs.length) {
      throw new RangeError(`The mode switch has ${slotsUs.length} positions, not ${positions.length}`);
    }
    this.positions = positions;
    this.#slotsUs = slotsUs;
    this.#slot = this.#slotOf(at);
  }

  /** Where the pilot has put the switch, whatever the receiver says. */
  get position(): SwitchPosition {
    return this.positions[this.#slot] as SwitchPosition;
  }

  get slot(): number {
    return this.#slot;
  }

  get lost(): boolean {
    return this.#loss !== undefined;
  }

  /** A switch that is there already is flicked to the first position and back: only a move selects a mode. */
  select(position: SwitchPosition): void {
    const slot = this.#slotOf(position);
    const asideSlot = slot === 0 ? 1 : 0;
    this.#flick = slot === this.#slot ? { slot: asideSlot, steps: Math.round(FLICK_S / STEP_S) } : undefined;
    this.#slot = slot;
  }

  lose(loss: RadioLoss): void {
    this.#loss = loss === 'silent' ? loss : { slot: this.#slotOf(loss.switchTo) };
  }

  regain(): void {
    this.#loss = undefined;
  }

  /** The frame that the receiver puts out in this step, if any. */
  step(throttleStick: number): RadioFrame | undefined {
    if (this.#flick && this.#flick.steps-- === 0) this.#flick = undefined;
    if (this.#steps++ % STEPS_PER_FRAME !== 0 || this.#loss === 'silent') return undefined;
    const pulsesUs = new Array<number>(CHANNELS).fill(1000).fill(1500, 0, 4);
    pulsesUs[THROTTLE_CHANNEL - 1] = this.#loss ? CUT_THROTTLE_US : Math.round(1000 + 1000 * throttleStick);
    pulsesUs[MODE_CHANNEL - 1] = this.#slotsUs[(this.#loss ?? this.#flick)?.slot ?? this.#slot] as number;
    return { pulsesUs, failsafe: this.lost };
  }

  #slotOf(position: SwitchPosition): number {
    const slot = this.positions.indexOf(position);
    if (slot < 0)
      throw new RangeError(`The mode switch has ${this.positions.join(', ')}, but no ${position}`);
    return slot;
  }
}
