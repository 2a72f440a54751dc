import { COPTER_MODES } from '../../../kernel/mavlink/copter-modes.js';
import type { LandedState, Sample } from '../../../schema/samples.js';
import type { Row } from '../row.js';
import type { DataflashRow } from './layout.js';

/** LogEvent in AP_Logger.h. */
const EVENTS = { armed: 10, disarmed: 11, landComplete: 18, notLanded: 28 };
const AIRBORNE_HEIGHT_M = 1.5;
const REPEAT_S = 1;

const plain = (name: string) => name.replace(/[^a-z]/gi, '').toLowerCase();
/** A log saved as text names its modes, as `Loiter` or `ALT_HOLD`. */
const MODES = new Map(Object.entries(COPTER_MODES).map(([name, mode]) => [plain(name), mode]));

/** Arming, mode and landing are logged only as they change, and a log may begin after that. */
export class FlightState {
  #armed: boolean | undefined;
  #landed: LandedState | undefined;
  /** No event will tell of the take-off, so height must. */
  #awaitsHeight = true;
  #mode = NaN;
  #toldS = -Infinity;

  /** What MAVLink would say, each second and after a change. */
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

  takeEvent(row: Row): void {
    const id = row.get('Id');
    if (id === EVENTS.armed || id === EVENTS.disarmed) this.takeArming(id === EVENTS.armed);
    if (id === EVENTS.landComplete) this.#setLanded('on_ground');
    if (id !== EVENTS.notLanded) return;
    this.takeArming(true);
    // The tlogs of firmware with no `TimeUS` have no landed state. Both logs of a flight should agree.
    if (row.find('TimeUS') === undefined) this.#awaitsHeight = true;
    else this.#setLanded('in_air');
  }

  takeArming(armed: boolean): void {
    this.#armed = armed;
    if (!armed && this.#landed) this.#setLanded('on_ground');
    this.#toldS = -Infinity;
  }

  takeMode(row: DataflashRow): void {
    const mode = row.get('ModeNum', 'Mode');
    this.#mode = Number.isNaN(mode) ? (MODES.get(plain(row.text('Mode'))) ?? NaN) : mode;
    this.#toldS = -Infinity;
  }

  /** Stands in for events from before the log began. */
  takeThrottle(throttle: number, heightM: number): void {
    if (!(throttle > 0)) return;
    if (this.#armed === undefined) this.takeArming(true);
    if (this.#armed && this.#awaitsHeight && heightM > AIRBORNE_HEIGHT_M) this.#setLanded('in_air');
  }

  #setLanded(state: LandedState): void {
    this.#landed = state;
    this.#awaitsHeight = false;
    this.#toldS = -Infinity;
  }
}
