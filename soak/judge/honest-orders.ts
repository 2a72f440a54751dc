// A Kill is sent only on an order, and only for a while. An order is confirmed only if it really acted.
import type { OrderResult } from '../../src/schema/action.js';
import { Failure } from '../failure.js';
import type { Judge, Scene, Sender } from './scene.js';
import { asReported, BRAKE_MODES, type Motion, RETURN_MODES, SETPOINT_MODES } from './wire.js';

/** And a step of the simulation. */
const KILL_S = 3.02;
const SINKING_MPS = 0.3;
const HOLD_LASTS_S = 0.5;
const DONE: Partial<Record<string, readonly string[]>> = {
  stop: [...BRAKE_MODES, 'Land', 'landed'],
  land: ['Land', 'landed'],
  kill: ['disarmed'],
};

export class HonestOrders implements Judge {
  readonly #scene: Scene;
  #killOrderedS = -Infinity;
  /** When the vehicle last got the guard's attitude, with which it also flies its own descent. */
  #heldS = -Infinity;
  /** When the vehicle was last in each mode, `landed` and `disarmed`. */
  readonly #lastS = new Map<string, number>();
  /** By order: how far the guard's telemetry had got when it was given. */
  readonly #heardS = new Map<number, number>();

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  ordered(command: string): void {
    if (command === 'kill') this.#killOrderedS = this.#scene.vehicle.truth.timeS;
  }

  sent(from: Sender, { kind }: Motion): void {
    if (kind !== 'kill') return;
    if (from === 'operator') this.ordered('kill');
    const sinceS = this.#scene.vehicle.truth.timeS - this.#killOrderedS;
    if (from === 'operator' || (from === 'guard' && sinceS <= KILL_S)) return;
    throw new Failure('a Kill out of time', `${from} sent one ${sinceS.toFixed(2)} s after the last order`);
  }

  delivered(from: Sender, { kind }: Motion): void {
    if (from === 'guard' && kind === 'attitude') this.#heldS = this.#scene.vehicle.truth.timeS;
  }

  chosen({ mode, atS }: { mode: string; atS: number }): void {
    this.#lastS.set(mode, atS);
  }

  guardEnded(): void {
    this.#heardS.clear();
  }

  watch(): void {
    const { mode, landed, armed, truth } = this.#scene.vehicle;
    this.#lastS.set(asReported(mode), truth.timeS);
    const isHeld = SETPOINT_MODES.includes(mode) && truth.timeS - this.#heldS < HOLD_LASTS_S;
    const isSinking = truth.velocityNedMps[2] > SINKING_MPS;
    if (isSinking && (isHeld || RETURN_MODES.includes(mode))) this.#lastS.set('Land', truth.timeS);
    if (landed) this.#lastS.set('landed', truth.timeS);
    if (!armed) this.#lastS.set('disarmed', truth.timeS);
  }

  answered({ id, order: { command }, state }: OrderResult): void {
    const heardS = this.#heardS.get(id) ?? this.#scene.evidence.reading.sentS;
    this.#heardS.set(id, heardS);
    const outcomes = DONE[command];
    if (state !== 'confirmed' || !outcomes) return;
    this.watch();
    // The truth is sampled ten times a second.
    if (outcomes.some((outcome) => (this.#lastS.get(outcome) ?? -Infinity) >= heardS - 0.15)) return;
    throw new Failure('a false confirmation', `of ${command}, in ${this.#scene.vehicle.mode}`);
  }
}
