import type { Hardware } from '../firmware.js';
import { MODES, type Px4Mode } from './modes.js';
import type { Px4Parameter } from './parameters.js';
import type { RcInput } from './rc-input.js';

/** A failsafe takes the first of these that can run, starting from its own action (framework.cpp). */
const FALLBACKS: readonly Px4Mode[] = [
  'Position',
  'Altitude',
  'Stabilized',
  'Hold',
  'Return',
  'Land',
  'Descend',
];
/** By the value of COM_OBL_RC_ACT. */
const OFFBOARD_LOSS: readonly Px4Mode[] = ['Position', 'Altitude', 'Stabilized', 'Return', 'Land', 'Hold'];
/** By the value of COM_LOW_BAT_ACT. The default only warns. */
const LOW_BATTERY: Partial<Record<number, Px4Mode>> = { 2: 'Land', 3: 'Return' };
/** By the value of NAV_RCL_ACT. */
const RADIO_LOSS: Partial<Record<number, Px4Mode>> = { 1: 'Hold', 2: 'Return', 3: 'Land' };
/** The bit of COM_RCL_EXCEPT that lets a mode go on without the radio. */
const GOES_ON_WITHOUT_RADIO: Partial<Record<Px4Mode, number>> = {
  Mission: 1,
  Hold: 2,
  Takeoff: 2,
  Offboard: 4,
};
/** COM_FAIL_ACT_T: the vehicle holds for this long before a failsafe acts. */
const FAILSAFE_DELAY_S = 5;
const STATUS_PERIOD_S = 0.5;

/**
 * PX4's choice of mode. The user's intention is kept apart from the mode that runs, and a failsafe
 * overrides only the second. So the intended mode, Offboard too, comes back as soon as it can run.
 */
export class Commander {
  readonly #hardware: Hardware<Px4Parameter>;
  readonly #rc: RcInput;
  readonly #onModeChange: () => void;
  #intended: Px4Mode = 'Hold';
  #afterDisarming: Px4Mode = 'Hold';
  #mode: Px4Mode = 'Hold';
  #failsafe = false;
  #signal = { untilS: -Infinity, needsPosition: false };
  /** For the battery or the radio. It lasts until somebody chooses a mode. */
  #delayed: { action: Px4Mode; fromS: number } | undefined;
  #missesRadio = false;
  #status = { count: 0, atS: -Infinity, summary: '' };

  constructor(hardware: Hardware<Px4Parameter>, rc: RcInput, onModeChange: () => void) {
    this.#rc = rc;
    this.#hardware = hardware;
    this.#onModeChange = onModeChange;
  }

  get mode(): Px4Mode {
    return this.#mode;
  }

  get intended(): Px4Mode {
    return this.#intended;
  }

  get failsafe(): boolean {
    return this.#failsafe;
  }

  /** How often the vehicle's status has been published: at 2 Hz, and whenever it changes. */
  get publications(): number {
    return this.#status.count;
  }

  noteSetpoint(needsPosition: boolean): void {
    const { board, parameters } = this.#hardware;
    this.#signal = { untilS: board.timeS + parameters.get('COM_OF_LOSS_T'), needsPosition };
  }

  /** As if a stream of position setpoints ran, until the first real one or another mode. */
  startAirborne(): void {
    this.#signal = { untilS: Infinity, needsPosition: true };
    this.intend('Offboard');
    this.#hardware.board.armInFlight();
  }

  /** Disarmed, any mode is accepted. Land always is, and descends blindly if it must. */
  intend(mode: Px4Mode): boolean {
    if (this.#mode === 'Termination') return false;
    const unconditional = !this.#hardware.board.armed || mode === 'Land' || mode === 'Termination';
    if (!unconditional && !this.#canRun(mode)) return false;
    if (mode !== 'Offboard' && this.#signal.untilS === Infinity) this.#signal.untilS = -Infinity;
    this.#intended = mode;
    if (!MODES[mode].preventsArming || mode === 'Termination') this.#afterDisarming = mode;
    this.#delayed = undefined;
    this.#selectMode();
    this.#hardware.modeLog.note(this.#mode);
    return true;
  }

  arm(forced = false): boolean {
    const { board } = this.#hardware;
    const ready = this.#canRun(this.#mode) && !MODES[this.#mode].preventsArming;
    if (ready || forced) board.arm();
    return board.armed;
  }

  disarm(): void {
    this.#hardware.board.disarm();
    this.#intended = this.#afterDisarming;
    this.#delayed = undefined;
    this.#reselectMode();
  }

  batteryFailsafe(): void {
    this.#beginFailsafe(LOW_BATTERY[this.#hardware.parameters.get('COM_LOW_BAT_ACT')]);
  }

  step(): void {
    const { board, parameters } = this.#hardware;
    const limitS = parameters.get(board.hasFlown ? 'COM_DISARM_LAND' : 'COM_DISARM_PRFLT');
    const spoolUpS = board.hasFlown ? 0 : parameters.get('COM_SPOOLUP_TIME');
    if (limitS > 0 && board.idleForS >= limitS + spoolUpS && this.#mode !== 'Termination') this.disarm();
    this.#watchRadio();
    this.#reselectMode();

    const summary = `${this.#mode} ${this.#intended} ${String(board.armed)} ${String(this.#failsafe)}`;
    if (summary !== this.#status.summary || board.timeS - this.#status.atS >= STATUS_PERIOD_S) {
      this.#status = { count: this.#status.count + 1, atS: board.timeS, summary };
    }
  }

  #beginFailsafe(action: Px4Mode | undefined): void {
    const { board } = this.#hardware;
    if (action && board.armed) this.#delayed = { action, fromS: board.timeS + FAILSAFE_DELAY_S };
  }

  #watchRadio(): void {
    const { parameters } = this.#hardware;
    const misses =
      this.#rc.lost && !(parameters.get('COM_RCL_EXCEPT') & (GOES_ON_WITHOUT_RADIO[this.#intended] ?? 0));
    // A failsafe that would return or land lets a landing go on.
    if (misses && !this.#missesRadio && this.#intended !== 'Land' && !this.#delayed) {
      this.#beginFailsafe(RADIO_LOSS[parameters.get('NAV_RCL_ACT')]);
    }
    this.#missesRadio = misses;
  }

  #canRun(mode: Px4Mode): boolean {
    const { board, missions } = this.#hardware;
    if (MODES[mode].needsSticks && this.#rc.lost) return false;
    const { needsPosition } = mode === 'Offboard' ? this.#signal : MODES[mode];
    if (needsPosition && !board.estimate.positionValid) return false;
    if (mode === 'Offboard') return board.timeS < this.#signal.untilS;
    return mode !== 'Mission' || !missions.isEmpty;
  }

  #failsafeAction(): Px4Mode | undefined {
    const { board, parameters } = this.#hardware;
    if (!board.armed) return undefined;
    if (this.#delayed) return board.timeS < this.#delayed.fromS ? 'Hold' : this.#delayed.action;
    if (this.#canRun(this.#intended)) return undefined;
    if (this.#intended === 'Offboard') return OFFBOARD_LOSS[parameters.get('COM_OBL_RC_ACT')] ?? 'Land';
    return this.#intended === 'Position' ? 'Altitude' : 'Return';
  }

  /** A change that nobody asked for: a failsafe's, or the return to the intended mode. */
  #reselectMode(): void {
    const previous = this.#mode;
    this.#selectMode();
    if (this.#mode === previous) return;
    this.#hardware.modeLog.note(this.#mode, { by: this.#failsafe ? 'failsafe' : 'autopilot' });
  }

  #selectMode(): void {
    const action = this.#failsafeAction();
    const fallback = action && FALLBACKS.slice(FALLBACKS.indexOf(action)).find((mode) => this.#canRun(mode));
    const previous = this.#mode;
    this.#failsafe = action !== undefined;
    this.#mode = fallback ?? this.#intended;
    if (this.#mode !== previous) this.#onModeChange();
  }
}
