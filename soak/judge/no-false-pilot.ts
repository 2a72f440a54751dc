// The record names a pilot only where there was one.
import { Failure } from '../failure.js';
import { type Choice, isMachine, type Judge, type Scene } from './scene.js';
import { MANUAL_MODES } from './wire.js';

/** For the guard to have drawn every conclusion from a move that it has heard of. */
const [DIGESTED_S, TROUBLED_S] = [1, 2.2];
/** COM_RC_LOSS_T, and a step of the watch. */
const UNREPORTED_LOSS_S = 0.6;
const SELECTS: Partial<Record<string, string>> = {
  brake: 'Hold',
  land: 'Land',
  return: 'Return',
  mission: 'Mission',
};

export class NoFalsePilot implements Judge {
  readonly #scene: Scene;
  #holder = 'nobody';
  #switchedS = -Infinity;
  #movedS = -Infinity;
  #lostS: number | undefined;
  /** A move that is made while the radio or telemetry is lost shows only when that is back. */
  #hasUnheardMove = false;
  /** The last thing that may be taken for a pilot's doing, until the guard has given the vehicle back. */
  #causeS: number | undefined;
  /** A failsafe's mode, until a heartbeat has shown that it is one. */
  #unexplainedMode: string | undefined;
  /** As of the last cycle, which is what a run stores. */
  #storedMode: string | undefined;
  /** The last mode that the last run stored, while a new one catches up. Until then it must assume a pilot. */
  #modeAtEnd: string | undefined;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** The pilot touched the switch or armed, whatever the autopilot made of it. */
  pilotActed(): void {
    this.#causeS = this.#scene.vehicle.truth.timeS;
  }

  pilotMovedSwitch(): void {
    this.pilotActed();
    this.#hasUnheardMove = true;
    this.#movedS = this.#scene.vehicle.truth.timeS;
  }

  chosen({ by, mode, atS, sentS }: Choice): void {
    if (by === 'pilot') this.#switchedS = atS;
    // A request that was on its way overrode the pilot's switch, and the guard gives that mode back.
    if (isMachine(by) && sentS < this.#switchedS) this.pilotActed();
    if (by === 'pilot') this.pilotActed();
    if (by === 'failsafe') this.#unexplainedMode = mode;
  }

  heard(news: 'mode' | 'switch'): void {
    const { mode, isCritical } = this.#scene.evidence.reading;
    if (news === 'switch' && this.#hasUnheardMove && !this.#scene.vehicle.radio?.lost) {
      this.pilotActed();
      this.#hasUnheardMove = false;
    }
    if (news !== 'mode') return;
    // A manual mode is a pilot's, whoever asked for it.
    if (MANUAL_MODES.includes(mode) && this.#scene.evidence.reading.isArmed) this.pilotActed();
    if (mode !== this.#unexplainedMode) return;
    if (!isCritical) this.pilotActed();
    this.#unexplainedMode = undefined;
  }

  /** A loss that PX4 does not report shows as a switch flicked away and back, which a pilot also does. */
  watch(): void {
    const { autopilot, vehicle } = this.#scene;
    const { radio, mode, truth } = vehicle;
    const wasBrief = !radio?.lost && truth.timeS - (this.#lostS ?? NaN) < UNREPORTED_LOSS_S;
    if (wasBrief && autopilot === 'px4' && radio && SELECTS[radio.position] === mode) this.pilotActed();
    // A move that a loss cut short of its proof shows again when the radio is back.
    if (!radio?.lost && (this.#lostS ?? Infinity) - this.#movedS < DIGESTED_S) this.pilotActed();
    this.#lostS = radio?.lost ? (this.#lostS ?? truth.timeS) : undefined;
  }

  guardEnded(): void {
    this.#modeAtEnd ??= this.#storedMode;
  }

  /** Nothing tells who changed a mode while the guard was down. */
  guardIsReady(): void {
    const { mode } = this.#scene.evidence.reading;
    if (mode !== (this.#modeAtEnd ?? mode)) this.pilotActed();
    this.#modeAtEnd = undefined;
  }

  recorded(holder: string): void {
    const { vehicle, evidence } = this.#scene;
    if (this.#modeAtEnd !== undefined) return;
    this.#storedMode = evidence.reading.mode;
    if (holder === 'pilot' && this.#holder !== 'pilot' && this.#causeS === undefined) {
      const { by, mode, atS } = vehicle.lastModeChoice;
      // Only later telemetry tells PX4's own Hold after a landing from a pilot's, and until then it is not ours.
      const isToldS = Math.max(atS, evidence.troubledUntilS) + DIGESTED_S;
      if (by === 'autopilot' && evidence.reading.sentS < isToldS) return;
      throw new Failure('a pilot who never was', `${mode} was set by ${by} at ${atS.toFixed(2)} s`);
    }
    // Over a troubled link, the word that the receiver is sound comes later.
    const digestedS =
      (this.#causeS ?? 0) + (evidence.troubledUntilS > (this.#causeS ?? 0) ? TROUBLED_S : DIGESTED_S);
    if (holder === 'agent' && evidence.reading.sentS > digestedS) this.#causeS = undefined;
    this.#holder = holder;
  }
}
