// A pilot who really set the mode keeps the vehicle.
import { Failure } from '../failure.js';
import { type Choice, isMachine, type Judge, type Scene, type Sender } from './scene.js';
import { isSetpoint, MANUAL_MODES, type Motion, SETPOINT_MODES } from './wire.js';

/** A few radio frames, or ArduCopter's debounce and one: how long before the mode the channel may show the move. */
const SWITCH_LEAD_S = { px4: 0.1, ardupilot: 0.25 };
/** One cycle, and a step of the simulation. */
const CYCLE_S = 0.15;
/** For telemetry to tell of a lift-off. */
const LIFT_OFF_S = 1;
/**
 * A switch alone may be a receiver's failsafe value, until the autopilot has had the time to say so. No mode is
 * asked for meanwhile, and the pilot's mode ignores setpoints.
 */
const [RECEIVER_S, TROUBLED_RECEIVER_S] = [0.8, 2.2];
/** On a sound link. */
const REPAIR_S = 1.5;
/** How long a request may be taken for the cause of its mode: on a sound link, and on a troubled one. */
const [OPEN_S, TROUBLED_OPEN_S] = [2, 15];

interface Claim {
  mode: string;
  atS: number;
  /** When the guard was first given proof of it. Without a radio there may never be any. */
  knownS?: number;
  /** When it had both the proof and the mode. */
  takenS?: number;
  /** When a request that was already on its way set another mode. */
  crossedS?: number;
  isRepaired?: boolean;
}

export class PilotKeepsIt implements Judge {
  readonly #scene: Scene;
  /** When each mode was last asked for. */
  readonly #askedS = new Map<string, number>();
  #claim: Claim | undefined;
  #wasLanded: boolean;
  #endedS = -Infinity;

  constructor(scene: Scene) {
    this.#scene = scene;
    this.#wasLanded = scene.vehicle.landed;
  }

  sent(from: Sender, motion: Motion): void {
    const claim = this.#claim;
    if (motion.kind === 'mode') this.#askedS.set(motion.mode, this.#nowS);
    if (claim?.knownS === undefined || from === 'operator' || motion.kind === 'kill') return;
    if (
      from === 'guard' &&
      motion.kind === 'mode' &&
      this.#isRepair(claim, motion.mode) &&
      !claim.isRepaired
    ) {
      claim.isRepaired = true;
      if (claim.crossedS !== undefined) this.#scene.count('crossings repaired');
      return;
    }
    // PX4 lets a pilot choose Offboard only while setpoints arrive, and ignores them until then.
    if (isSetpoint(motion) && from !== 'guard' && this.#scene.autopilot === 'px4') return;
    if (motion.kind !== 'mode' && !(this.#nowS > (claim.takenS ?? Infinity) + CYCLE_S)) return;
    throw new Failure(
      'commanded a pilot',
      `${from} sent ${JSON.stringify(motion)}, ${this.#describe(claim)}`,
    );
  }

  chosen(choice: Choice): void {
    const { by, mode, atS } = choice;
    if (by === 'pilot') this.#takeOver(mode, atS);
    else if (by === 'operator') this.#claim = undefined;
    else if (by === 'failsafe' && this.#claim?.crossedS !== undefined) this.#claim = undefined;
    else if (isMachine(by) && choice.changes && this.#claim) this.#cross(this.#claim, choice);
  }

  heard(news: 'mode' | 'switch'): void {
    const claim = this.#claim;
    const { reading, troubledUntilS } = this.#scene.evidence;
    if (!claim) return;
    if (news === 'switch' && this.#switchShows(claim.atS)) claim.knownS ??= this.#nowS;
    if (news !== 'mode' || reading.sentS < claim.atS || reading.mode !== claim.mode) return;
    const openS = troubledUntilS > claim.atS - OPEN_S ? TROUBLED_OPEN_S : OPEN_S;
    const mayBeOurs = (this.#askedS.get(claim.mode) ?? -Infinity) > claim.atS - openS;
    const isPlain = MANUAL_MODES.includes(claim.mode) || (reading.isNew && !mayBeOurs);
    if (isPlain) claim.knownS ??= this.#nowS;
    if (claim.knownS === undefined) return;
    const proofS = isPlain ? 0 : openS === OPEN_S ? RECEIVER_S : TROUBLED_RECEIVER_S;
    claim.takenS = Math.min(claim.takenS ?? Infinity, this.#nowS + proofS);
  }

  /** Resume takes no manual mode, nor a vehicle from a pilot of whom the operator could not have known. */
  ordered(command: string): void {
    const claim = this.#claim;
    if (command !== 'resume' || claim?.knownS === undefined) return;
    if (claim.crossedS !== undefined || !MANUAL_MODES.includes(this.#scene.vehicle.mode))
      this.#claim = undefined;
  }

  /** The next run knows only what this one had time to store. */
  guardEnded(): void {
    this.#endedS = this.#nowS;
    const claim = this.#claim;
    if (!claim || (claim.crossedS === undefined && (claim.takenS ?? Infinity) < this.#nowS - CYCLE_S)) return;
    this.#claim = claim.crossedS === undefined ? { mode: claim.mode, atS: claim.atS } : undefined;
  }

  watch(): void {
    const { vehicle, evidence } = this.#scene;
    const { landed, lastModeChoice: choice } = vehicle;
    const hasLiftedOff = this.#wasLanded && !landed;
    this.#wasLanded = landed;
    if (landed) this.#claim = undefined;
    else if (hasLiftedOff && choice.by === 'pilot' && MANUAL_MODES.includes(choice.mode)) {
      this.#claim = { mode: choice.mode, atS: this.#nowS + LIFT_OFF_S };
      this.#scene.count('take-offs by stick');
    }

    const claim = this.#claim;
    if (claim?.crossedS === undefined || claim.knownS === undefined) return;
    const dueS = Math.max(claim.crossedS, claim.knownS, evidence.troubledUntilS) + REPAIR_S;
    if (vehicle.radio?.lost || (claim.isRepaired && this.#nowS > dueS)) this.#claim = undefined;
    else if (this.#nowS > dueS)
      throw new Failure('no repair', `${vehicle.mode} stands, ${this.#describe(claim)}`);
  }

  get #nowS(): number {
    return this.#scene.vehicle.truth.timeS;
  }

  #takeOver(mode: string, atS: number): void {
    const { vehicle, evidence } = this.#scene;
    this.#claim = undefined;
    if (vehicle.landed || SETPOINT_MODES.includes(mode)) return;
    this.#claim = { mode, atS, knownS: this.#switchShows(atS) ? evidence.switchMove.heardS : undefined };
    this.#scene.count('takeovers');
  }

  /** Whether the last move that the guard heard of is that of a choice at this time, or a later one. */
  #switchShows(atS: number): boolean {
    const { autopilot, evidence } = this.#scene;
    return evidence.switchMove.sentS >= atS - SWITCH_LEAD_S[autopilot];
  }

  #isRepair(claim: Claim, mode: string): boolean {
    const { autopilot, vehicle } = this.#scene;
    return autopilot === 'px4' && vehicle.radio !== undefined && mode === claim.mode;
  }

  #cross(claim: Claim, { by, mode, atS, sentS }: Choice): void {
    const { autopilot, vehicle, evidence } = this.#scene;
    if (mode === claim.mode) {
      claim.crossedS = undefined;
      return;
    }
    const what = `${by} set ${mode} by a frame sent at ${sentS.toFixed(2)} s, ${this.#describe(claim)}`;
    if ((claim.knownS ?? Infinity) < sentS) throw new Failure('overrode a pilot', what);
    const seesSwitch = vehicle.radio !== undefined && !vehicle.radio.lost;
    // On a sound link, ArduCopter's debounce leaves the time to see the switch first.
    if (autopilot === 'ardupilot' && seesSwitch && evidence.troubledUntilS < claim.atS - OPEN_S) {
      throw new Failure('crossed a switch', what);
    }
    this.#scene.count('crossings');
    // A new run knows nothing of a request that the last one left on a stalled link.
    if (autopilot === 'px4' && seesSwitch && sentS > this.#endedS)
      Object.assign(claim, { crossedS: atS, isRepaired: false });
    else this.#claim = undefined;
  }

  #describe({ mode, atS, knownS }: Claim): string {
    const proof = knownS === undefined ? 'had no proof' : `had proof from ${knownS.toFixed(2)} s`;
    return `after the pilot chose ${mode} at ${atS.toFixed(2)} s; the guard ${proof}`;
  }
}
