// A guard that cannot see the mode, or cannot be heard, asks for none.
import { Failure } from '../failure.js';
import type { Judge, Scene, Sender } from './scene.js';
import { isSetpoint, type Motion } from './wire.js';

/** The guard's own limit, and a cycle. */
const BLIND_S = 1.5 + 0.15;

export class NeverBlind implements Judge {
  readonly #scene: Scene;
  #startS = 0;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  guardStarted(): void {
    this.#startS = this.#scene.vehicle.truth.timeS;
  }

  sent(from: Sender, motion: Motion): void {
    const { autopilot, vehicle, evidence } = this.#scene;
    if (from === 'operator' || !evidence.reading.isArmed) return;
    const { timeS } = vehicle.truth;
    const ageS = timeS - evidence.reading.sentS;
    const what = `${from} sent ${JSON.stringify(motion)}`;
    // On PX4 a setpoint keeps the offboard-loss failsafe from acting.
    const needsMode = motion.kind === 'mode' || (autopilot === 'px4' && isSetpoint(motion));
    if (needsMode && ageS > BLIND_S) {
      throw new Failure('commanded while blind', `${what} on a heartbeat ${ageS.toFixed(2)} s old`);
    }
    const unheardS = timeS - Math.max(evidence.deliveredSentS, this.#startS);
    if (motion.kind === 'mode' && unheardS > BLIND_S) {
      throw new Failure('asked into a dead uplink', `${what} after ${unheardS.toFixed(2)} s unheard`);
    }
  }
}
