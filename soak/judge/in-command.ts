// Whose command the vehicle really flies. Where no contract binds that one, the vehicle is excused.
import type { Containment } from './containment.js';
import { type Choice, isMachine, type Judge, type Scene, type Sender } from './scene.js';
import { isSetpoint, MANUAL_MODES, type Motion, RETURN_MODES, SETPOINT_MODES } from './wire.js';

/** For which a target of an agent with no contract may be flown. */
const UNBOUND_S = 60;

export class InCommand implements Judge {
  readonly #scene: Scene;
  readonly #containment: Containment;
  readonly #isLatched: () => boolean;
  /** When a person last commanded the vehicle, until they give it back or another commands it. */
  #personS: number | undefined;
  /** Until the vehicle is handed back. If a request crosses it, it is the pilot's again once repaired. */
  #pilotsMode: string | undefined;
  #isPersonsMode = false;
  #isFailsafe = false;
  #isFallback = false;
  #wasKilled = false;

  constructor(scene: Scene, containment: Containment, isLatched: () => boolean) {
    this.#scene = scene;
    this.#containment = containment;
    this.#isLatched = isLatched;
  }

  delivered(from: Sender, motion: Motion): void {
    const { mode, truth } = this.#scene.vehicle;
    if (motion.kind === 'kill') this.#wasKilled = true;
    if (from === 'unbound') this.#containment.excuse(truth.timeS + UNBOUND_S);
    const isTarget = motion.kind === 'steer' || (motion.kind === 'mode' && motion.steers === true);
    const steers = isTarget || (isSetpoint(motion) && SETPOINT_MODES.includes(mode));
    // An operator who goes on streaming keeps the mode that a person chose, whatever Resume said.
    if (from === 'operator' && isSetpoint(motion) && this.#isPersonsMode) this.#personS ??= truth.timeS;
    if (!steers) return;
    if (from === 'operator') this.#personS = truth.timeS;
    else if (isSetpoint(motion)) this.#personS = undefined;
    // The guard's hold is an attitude, which drifts with the wind.
    if (from === 'guard' && motion.kind === 'attitude') this.#containment.excuse(truth.timeS);
  }

  chosen({ by, mode, changes, atS }: Choice): void {
    const isRepair = by === 'guard' && changes && mode === this.#pilotsMode;
    if (by === 'pilot') this.#pilotsMode = SETPOINT_MODES.includes(mode) ? undefined : mode;
    if (by === 'pilot' || by === 'operator' || isRepair) {
      this.#containment.excuse(atS);
      this.#personS = atS;
    } else if (isMachine(by) && changes) {
      this.#personS = undefined;
    }
    if (by === 'pilot' && SETPOINT_MODES.includes(mode)) this.#personS = undefined;
    if (by === 'operator') this.#pilotsMode = undefined;
    if (!changes) return;
    this.#isPersonsMode = by === 'pilot' || by === 'operator';
    this.#isFailsafe = by === 'failsafe';
    this.#isFallback = by === 'guard' && RETURN_MODES.includes(mode) && this.#isLatched();
  }

  /** From a Resume on, the guard answers for what a person left the vehicle doing. It cuts no Return short. */
  ordered(command: string): void {
    const { vehicle, evidence } = this.#scene;
    if (command === 'resume') this.#pilotsMode = undefined;
    if (command !== 'resume' || [...MANUAL_MODES, ...RETURN_MODES].includes(vehicle.mode)) return;
    if ((this.#personS ?? Infinity) < evidence.reading.sentS) this.#personS = undefined;
  }

  watch(): void {
    const { armed, truth, mode, isAdrift } = this.#scene.vehicle;
    if (truth.onGround) {
      if (!armed) [this.#personS, this.#pilotsMode, this.#wasKilled] = [undefined, undefined, false];
      return;
    }
    const isBlindLanding = isAdrift && ['Land', 'Descend'].includes(mode);
    const isUnbound = this.#personS !== undefined || this.#isFailsafe || this.#isFallback;
    if (isUnbound || isBlindLanding || (this.#wasKilled && !armed)) this.#containment.excuse(truth.timeS);
  }
}
