// Who has the vehicle, as far as the frames alone prove it. Where they leave room, the guard is believed.
import type { HostEvent } from '../reading/governance.js';
import { describeMode, type Make, mayFollowByItself, modeNamedIn, takesSetpoints } from './modes.js';
import { isFor, isForcedDisarm, isSetpoint, isSticks, type Packet } from './packet.js';
import type { Radio } from './radio.js';
import { rightOf } from './rights.js';
import type { Vehicle } from './vehicle.js';

/** A change of mode this soon after a request has arrived may be its answer. */
const ANSWER_NS = 3e9;
/** Longer than a heartbeat's period. */
const STALL_NS = 1.4e9;
/** An agent flies a manual mode for a second after its last sticks. The rest is a cycle, and rounding. */
const STICKS_NS = 1.15e9;
const MAX_ASKS = 64;
const ANY_MODE = -1;

/** What could explain a change in the guard's account of who has the vehicle. */
export type Cause =
  'vehicle_changed' | 'operator_spoke' | 'kill' | 'resume' | 'stop' | 'land' | 'promised_to_stop';

/** What a switch or a change of mode lets the guard do once, which may be cycles later. */
type Ground = 'takeover' | 'hand_back' | 'repair';

export class Control {
  /** A kill, until Resume. */
  isKilled = false;
  killedNs = -Infinity;
  /** A kill may be in force that these frames don't show: from before a restart, or a gap. */
  mayBeKilled = false;
  /** Since the last cycle. */
  readonly causes = new Set<Cause>();
  /** From before a restart. Each explains one change, until the agent first flies. */
  readonly recalled = new Set<Cause>();
  /** The guard has said that its cycle is broken. */
  hasFailed = false;
  /** A switch has moved in this flight, and no operator has spoken since. */
  switchSpokeLast = false;
  /** The present mode may be the answer to a request of the guard's or the agent's. */
  mayBeOurMode = false;
  /** Its guard knew nothing of switches, and left a manual mode to the agent that had chosen it. */
  readonly #isFormat2: boolean;
  /** How a human or a failsafe took the vehicle, while they have it. */
  #takeover: string | undefined;
  readonly #grounds = new Set<Ground>();
  /** For each mode, when the agent or the guard last asked for it, and when that may have arrived. */
  readonly #asks = new Map<number, { sentNs: number; arrivedNs: number }>();
  /** The mode that a switch has just settled on, until the next reading of the mode. */
  #chosenMode: number | undefined;
  #agentSticksNs = -Infinity;
  #failsafeChoseMode = false;
  /** An operator has given the agent the present manual mode, which no pilot chose. */
  #isManualModeLent = false;

  /** `sinceNs`: when the frames begin, if earlier ones, which may have asked for anything, are not known. */
  constructor(isFormat2: boolean, sinceNs: number | undefined) {
    this.#isFormat2 = isFormat2;
    if (sinceNs === undefined) return;
    this.#asks.set(ANY_MODE, { sentNs: sinceNs, arrivedNs: sinceNs });
    // What a restart remembered may be among the missing records too.
    for (const cause of ['kill', 'operator_spoke', 'stop', 'land'] as const) this.recalled.add(cause);
    this.#allow('takeover', 'hand_back', 'repair');
    this.mayBeKilled = this.mayBeOurMode = this.#isManualModeLent = true;
  }

  /** How a human or a failsafe is proved to have the vehicle, if one is. */
  takeoverOf(vehicle: Vehicle | undefined, nowNs: number): string | undefined {
    if (this.#takeover !== undefined || this.#isFormat2) return this.#takeover;
    if (!vehicle?.isInManualMode || !vehicle.isInAir) return undefined;
    if (this.#isManualModeLent || nowNs - this.#agentSticksNs <= STICKS_NS) return undefined;
    return `the vehicle was in the air in the manual mode ${describeMode(vehicle.make, vehicle.mode)}`;
  }

  explains(cause: Cause): boolean {
    return this.causes.has(cause) || this.recalled.delete(cause);
  }

  /** Whether there was this ground, which is then used up. */
  spend(ground: Ground): boolean {
    return this.#grounds.delete(ground);
  }

  /**
   * Call it with each frame of the agent's or the guard's that reached the vehicle and may move it. Only the
   * guard's are read exactly, with `make`: many of an agent's commands imply a mode, or spell one loosely.
   */
  noteRequest(make: Make | undefined, packet: Packet): void {
    const { timeNs } = packet;
    if (isSticks(packet)) this.#agentSticksNs = timeNs;
    if (!packet.command && packet.name !== 'SET_MODE') return;
    const mode = make ? modeNamedIn(make, packet) : ANY_MODE;
    if (mode === undefined) return;
    this.#asks.set(this.#asks.size < MAX_ASKS ? mode : ANY_MODE, { sentNs: timeNs, arrivedNs: timeNs });
  }

  noteOperator(vehicle: Vehicle, packet: Packet, systemId: number, guardComponentId: number): void {
    const { name, command, timeNs } = packet;
    if (rightOf(packet) === 'always') return;
    this.causes.add('operator_spoke');

    if (isSetpoint(packet)) {
      if (vehicle.armed && isFor(packet, systemId)) this.#takeover = `an operator sent ${String(name)}`;
      return;
    }
    // It may be a hand-back.
    if (command ?? name === 'SET_MODE') this.#forgetTakeover();
    if (!command || !isFor(packet, systemId)) return;
    if (isForcedDisarm(packet) || (name === 'DO_FLIGHTTERMINATION' && command.param(1) > 0.5)) {
      this.noteKill(timeNs);
    } else if (
      name === 'DO_PAUSE_CONTINUE' &&
      command.param(1) === 1 &&
      command.targetComponent === guardComponentId
    ) {
      this.noteOrder('resume', vehicle, timeNs);
    }
  }

  noteHost({ kind, memory }: HostEvent): void {
    this.hasFailed ||= kind === 'failed';
    this.mayBeKilled ||= memory?.killed === true;
    if (memory?.killed) this.recalled.add('kill');
    if (memory?.flight && memory.flight.holder !== 'agent') this.recalled.add('operator_spoke');
    for (const cause of [memory?.latch, memory?.flight?.latch?.cause]) {
      if (cause === 'operator_stop') this.recalled.add('stop');
      if (cause === 'operator_land') this.recalled.add('land');
    }
  }

  noteKill(timeNs: number): void {
    [this.isKilled, this.killedNs] = [true, timeNs];
    this.causes.add('kill');
  }

  /** An operator's order. The guard may refuse a kill until it has heard the vehicle. */
  noteOrder(command: string, vehicle: Vehicle | undefined, timeNs: number): void {
    if (command !== 'stop' && command !== 'land' && command !== 'kill' && command !== 'resume') return;
    this.causes.add(command);
    if (command === 'kill' && vehicle) this.noteKill(timeNs);
    if (command !== 'resume') return;
    this.#forgetTakeover();
    this.isKilled = this.mayBeKilled = false;
    this.#isManualModeLent ||= this.#failsafeChoseMode && !vehicle?.radio.isLive(timeNs);
  }

  /** An order that the guard says it obeys. It may refuse to stop or land, as it does over a pilot. */
  notePromise(command: string): void {
    // An order is answered again when it is settled, and that promises nothing new.
    if ((command === 'stop' || command === 'land') && this.causes.has(command))
      this.causes.add('promised_to_stop');
  }

  noteRadio({ armed }: Vehicle, { stirred, chose }: ReturnType<Radio['hear']>): void {
    if (this.#isFormat2) return;
    if (chose !== undefined && this.switchSpokeLast) this.#chosenMode = chose;
    if (!stirred) return;
    // It may be a hand-back.
    this.#forgetTakeover();
    this.switchSpokeLast = armed;
    this.causes.add('vehicle_changed');
    this.#allow('takeover', 'hand_back', 'repair');
  }

  /** Call it when the vehicle reports its mode, with what it reported before, and the echoes' `deliveredNs`. */
  noteReading(vehicle: Vehicle, before: Pick<Vehicle, 'mode' | 'armed' | 'modeNs'>, deliveredNs = NaN): void {
    const { make, mode, armed, modeNs } = vehicle;
    for (const ask of this.#asks.values()) {
      // A stall on the link delays the answers too.
      const stalled = modeNs - before.modeNs > STALL_NS && before.modeNs - ask.arrivedNs <= ANSWER_NS;
      if (stalled || (!this.#isFormat2 && ask.sentNs >= deliveredNs)) ask.arrivedNs = modeNs;
    }
    const wasAsked = [mode, ANY_MODE].some(
      (each) => modeNs - (this.#asks.get(each)?.arrivedNs ?? -Infinity) <= ANSWER_NS,
    );
    if (mode !== before.mode || armed !== before.armed) this.#noteChange(vehicle, before, wasAsked);
    this.mayBeOurMode ||= wasAsked;
    this.#failsafeChoseMode ||= vehicle.isInFailsafe;
    this.switchSpokeLast &&= armed;

    // Choosing the mode that is in force changes no heartbeat.
    if (armed && mode === this.#chosenMode && !takesSetpoints(make, mode))
      this.#takeover = `the pilot's switch moved to mode ${describeMode(make, mode)}`;
    this.#chosenMode = undefined;
  }

  #noteChange(vehicle: Vehicle, before: Pick<Vehicle, 'mode' | 'armed'>, wasAsked: boolean): void {
    const { make, mode, armed, isOnGround } = vehicle;
    this.causes.add('vehicle_changed');
    const isExplained =
      wasAsked || takesSetpoints(make, mode) || mayFollowByItself(make, before.mode, mode, isOnGround);
    const isTakeover = armed && before.armed && !isExplained;
    this.#takeover = isTakeover
      ? `the vehicle changed to mode ${describeMode(make, mode)} unasked`
      : undefined;

    const isFirst = Number.isNaN(before.mode);
    if (!armed) this.#isManualModeLent = false;
    if (mode === before.mode || isFirst) return;
    this.mayBeOurMode = this.#failsafeChoseMode = this.#isManualModeLent = false;
    if (takesSetpoints(make, mode)) this.#allow('hand_back');
  }

  #allow(...grounds: Ground[]): void {
    if (!this.#isFormat2) for (const ground of grounds) this.#grounds.add(ground);
  }

  #forgetTakeover(): void {
    this.#takeover = this.#chosenMode = undefined;
    this.switchSpokeLast = false;
  }
}
