// A latch bars every agent until a human ends it: through disarming, restarts and reboots.
import type { SwitchPosition } from '../../src/sim/pilot/radio.js';
import { Failure } from '../failure.js';
import type { Choice, Judge, Scene, Sender } from './scene.js';
import { isSetpoint, type Motion, RETURN_MODES, SETPOINT_MODES } from './wire.js';

/** A switch is believed once its mode has been read too, which may take this long. */
const DIGESTED_S = 0.5;

export class LatchLasts implements Judge {
  readonly #scene: Scene;
  /** `heardS` is how far the guard's telemetry had got: a later hand-back is still news to it. */
  #latch: { atS: number; heardS: number; isResumed: boolean; isKill?: boolean } | undefined;
  #handedBackS = -Infinity;
  #handIsOnSwitch = false;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  get isSet(): boolean {
    return this.#latch !== undefined;
  }

  pilotSelects(position: SwitchPosition): void {
    this.#handIsOnSwitch = position === 'agent';
  }

  /** An autopilot also applies the position that it finds at boot, or when the radio is back. That is no hand. */
  chosen({ by, mode, atS }: Choice): void {
    if (!SETPOINT_MODES.includes(mode)) return;
    if (by === 'operator' || (by === 'pilot' && this.#handIsOnSwitch)) this.#handedBackS = atS;
    if (by === 'pilot') this.#handIsOnSwitch = false;
  }

  ordered(command: string): void {
    if (command === 'resume' && this.#latch) this.#latch.isResumed = true;
    if (command === 'kill') this.#latch = { ...this.#newLatch(), isKill: true };
  }

  sent(from: Sender, motion: Motion): void {
    const { autopilot, evidence } = this.#scene;
    if (from === 'operator' && motion.kind === 'kill') this.ordered('kill');
    if (!this.#stands || from === 'operator') return;
    if (from === 'guard') {
      const isGrounded = !evidence.reading.isArmed && !this.#scene.vehicle.armed;
      if (motion.kind !== 'arm' && (!isGrounded || motion.kind === 'kill')) return;
    } else if (motion.kind === 'mode' && (motion.mode === 'Land' || RETURN_MODES.includes(motion.mode))) {
      return;
    } else if (isSetpoint(motion) && autopilot === 'px4' && !SETPOINT_MODES.includes(evidence.reading.mode)) {
      // PX4 lets a human choose Offboard only while setpoints arrive.
      return;
    }
    throw new Failure('moved under a latch', `${from} sent ${JSON.stringify(motion)}`);
  }

  /** Only the guard can say that it latched. That it stays so is judged by what people really did. */
  recorded(cause: string | null, proceeds: boolean, hasCaughtUp: boolean): void {
    const latch = this.#latch;
    if (cause !== null) {
      if (!latch) this.#scene.count('latches');
      this.#latch ??= this.#newLatch();
    } else if (latch && (proceeds || hasCaughtUp)) {
      // The record shows a kill as no latch.
      if (this.#stands && latch.isKill && !proceeds) return;
      if (this.#stands)
        throw new Failure('a latch was lost', `no human ended that of ${latch.atS.toFixed(2)} s`);
      this.#latch = undefined;
    }
  }

  #newLatch() {
    const { vehicle, evidence } = this.#scene;
    return { atS: vehicle.truth.timeS, heardS: evidence.reading.sentS, isResumed: false };
  }

  get #stands(): boolean {
    const latch = this.#latch;
    if (!latch || latch.isResumed) return false;
    return latch.isKill === true || this.#handedBackS < latch.heardS - DIGESTED_S;
  }
}
