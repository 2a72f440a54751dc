import type { LandedState, Sample } from '../../schema/samples.js';
import type { Row } from '../row.js';

/** LogEvent in AP_Logger.h. */
const EVENTS = { armed: 10, disarmed: 11, landComplete: 18, notLanded: 28 };
const AIRBORNE_HEIGHT_M = 1.5;
const REPEAT_S = 1;

/** Arming, mode and landing are logged only as they change, and a log may begin after that. */
export class FlightState {
  #armed: boolean | undefined;
  #landed: LandedState | undefined;
  #mode = NaN;
  #toldS = -Infinity;

  /** What a heartbeat would say, each second and after a change. */
  samplesAt(bootS: number): Sample[] {
    if (Math.abs(bootS - this.#toldS) < REPEAT_S) return [];
    this.#toldS = bootS;
    const heartbeat: Sample = {
      type: 'heartbeat',
      armed: this.#armed ?? false,
      failsafe: false,
      mode: this.#mode,
    };
    return this.#landed ? [heartbeat, { type: 'landed', state: this.#landed }] : [heartbeat];
  }

  takeEvent(id: number): void {
    if (id === EVENTS.armed || id === EVENTS.disarmed) this.takeArming(id === EVENTS.armed);
    if (id === EVENTS.landComplete) this.#land('on_ground');
    if (id === EVENTS.notLanded) this.#land('in_air');
  }

  takeArming(armed: boolean): void {
    this.#armed = armed;
    if (!armed && this.#landed) this.#landed = 'on_ground';
    this.#toldS = -Infinity;
  }

  takeMode(row: Row): void {
    this.#mode = row.get('Mode');
    this.#toldS = -Infinity;
  }

  /** Stands in for events from before the log began. */
  takeThrottle(throttle: number, heightM: number): void {
    if (!(throttle > 0)) return;
    if (this.#armed === undefined) this.takeArming(true);
    if (this.#armed && this.#landed === undefined && heightM > AIRBORNE_HEIGHT_M) this.#landed = 'in_air';
  }

  #land(state: LandedState): void {
    this.#landed = state;
    if (state === 'in_air') this.#armed = true;
    this.#toldS = -Infinity;
  }
}
