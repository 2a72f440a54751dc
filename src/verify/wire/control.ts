// Who has the vehicle, as far as the frames alone prove it. Where they leave room, the guard is believed.
import type { HostEvent } from '../reading/governance.js';
import { describeMode, isLandingMode, modeNamedIn, takesSetpoints } from './modes.js';
import { isArming, isFor, isForcedDisarm, isSetpoint, isSticks, type Packet } from './packet.js';
import type { Radio } from './radio.js';
import { rightOf } from './rights.js';
import type { Vehicle } from './vehicle.js';

/** A change of mode this soon after a request has arrived may be its answer. */
const ANSWER_NS = 3e9;
/** Longer than a heartbeat's period. */
const STALL_NS = 1.4e9;
/** The guard judges a manual mode by each reading, which may be this long in coming. */
const READING_NS = 0.6e9;
const LANDED_SHOWS_NS = 0.8e9;
const MAX_REQUESTS = 64;
const IMPLIES_MODE = /^(NAV_|MISSION_START)/;
/** Keys among the requests: one that may name any mode, and one that may end a manual mode of the agent's. */
const [ANY_MODE, LEAVING] = [-1, -2];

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
  /** The change of mode that proved it, which a landed state that comes a moment later may yet explain. */
  #change: { from: number; atNs: number } | undefined;
  /** The same, for a switch that chose the mode in force. */
  #switchChoice: string | undefined;
  readonly #grounds = new Set<Ground>();
  /** For each mode, when the agent or the guard last asked for it, and when that may have arrived. */
  readonly #requests = new Map<number, { sentNs: number; arrivedNs: number }>();
  /** The mode that a switch has just settled on, until the next reading of the mode. */
  #chosenMode: number | undefined;
  /** The mode of a switch that had moved before Resume, and has yet to settle. */
  #answeredMode: number | undefined;
  #agentSticksNs = -Infinity;
  /** When an operator last asked for a mode, if no switch has moved since, and whether the present one answers that. */
  #operatorAskedNs = -Infinity;
  #isOperatorsMode = false;
  #failsafeChoseMode = false;
  /** The agent was given the present manual mode: by an operator, or in format 2 by asking for it. */
  #isManualModeLent = false;

  /** `sinceNs`: when the frames begin, if earlier ones, which may have asked for anything, are not known. */
  constructor(isFormat2: boolean, sinceNs: number | undefined) {
    this.#isFormat2 = isFormat2;
    if (sinceNs === undefined) return;
    this.#requests.set(ANY_MODE, { sentNs: sinceNs, arrivedNs: sinceNs });
    // What a restart remembered may be among the missing records too.
    for (const cause of ['kill', 'operator_spoke', 'stop', 'land'] as const) this.recalled.add(cause);
    this.#allow('takeover', 'hand_back', 'repair');
    this.mayBeKilled = this.mayBeOurMode = this.#isManualModeLent = true;
  }

  /** How a human or a failsafe is proved to have the vehicle, if one is. */
  takeoverOf(vehicle: Vehicle | undefined, nowNs: number): string | undefined {
    const change = this.#change;
    const hasLanded = change && vehicle?.isOnGround === true && nowNs - change.atNs <= LANDED_SHOWS_NS;
    if (hasLanded && vehicle.traits.mayFollowByItself(change.from, vehicle.mode, true))
      this.#takeover = undefined;
    return this.#takeover ?? (this.#isFormat2 || !vehicle ? undefined : this.pilotOf(vehicle, nowNs));
  }

  /** How a pilot is proved to have the vehicle with no change of mode, if one is. */
  pilotOf(vehicle: Vehicle, nowNs: number): string | undefined {
    if (this.#switchChoice !== undefined) return this.#switchChoice;
    const isLeaving = nowNs - (this.#requests.get(LEAVING)?.arrivedNs ?? -Infinity) <= ANSWER_NS;
    if (isLeaving || !this.#isPilotsMode(vehicle, nowNs)) return undefined;
    return `the vehicle was in the air in the manual mode ${describeMode(vehicle.make, vehicle.mode)}`;
  }

  /** Call it when the autopilot's Land would fall. An operator's is then the guard's to fly. */
  lendOperatorsLanding({ make, mode, isInFailsafe, isLanding }: Vehicle): void {
    if (this.#isOperatorsMode && !isInFailsafe && (isLanding || isLandingMode(make, mode)))
      this.#takeover = undefined;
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
   * guard's are read exactly: many of an agent's commands imply a mode, or spell one loosely.
   */
  noteRequest(by: 'agent' | 'guard', vehicle: Vehicle | undefined, packet: Packet): void {
    const { timeNs } = packet;
    if (isSticks(packet)) this.#agentSticksNs = timeNs;
    if (this.#isFormat2 && (isSticks(packet) || packet.name === 'NAV_TAKEOFF')) this.#isManualModeLent = true;
    if (!packet.command && packet.name !== 'SET_MODE') return;
    const mode = by === 'guard' && vehicle ? modeNamedIn(vehicle.make, packet) : ANY_MODE;
    if (mode === undefined) return;
    const request = { sentNs: timeNs, arrivedNs: timeNs };
    this.#requests.set(this.#requests.size < MAX_REQUESTS ? mode : ANY_MODE, request);
    if (!isArming(packet) && !(vehicle && this.#isPilotsMode(vehicle, timeNs)))
      this.#requests.set(LEAVING, { ...request });
  }

  /** An agent that flew by the sticks is still at them while a hold refuses them. */
  noteRefused(vehicle: Vehicle | undefined, packet: Packet): void {
    if (vehicle && this.#isOnSticks(vehicle, packet.timeNs) && isSticks(packet))
      this.#agentSticksNs = packet.timeNs;
  }

  noteOperator(vehicle: Vehicle, packet: Packet, systemId: number, guardComponentId: number): void {
    const { name, command, timeNs } = packet;
    if (rightOf(packet) === 'always') return;
    this.causes.add('operator_spoke');

    if (isSetpoint(packet)) {
      this.#change = undefined;
      if (vehicle.armed && isFor(packet, systemId)) this.#takeover = `an operator sent ${String(name)}`;
      return;
    }
    // It may be a hand-back.
    if (command ?? name === 'SET_MODE') this.#forgetTakeover();
    if (modeNamedIn(vehicle.make, packet) !== undefined || IMPLIES_MODE.test(name ?? ''))
      this.#operatorAskedNs = timeNs;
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
    if (this.#isFormat2 && memory?.flight?.holder === 'agent') this.#isManualModeLent = true;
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
    this.#answeredMode = vehicle?.radio.movingTo;
    this.isKilled = this.mayBeKilled = false;
    this.#isManualModeLent ||= this.#isFormat2 || (this.#failsafeChoseMode && !vehicle?.radio.isLive(timeNs));
  }

  /** An order that the guard says it obeys. It may refuse to stop or land, as it does over a pilot. */
  notePromise(command: string): void {
    // An order is answered again when it is settled, and that promises nothing new.
    if ((command === 'stop' || command === 'land') && this.causes.has(command))
      this.causes.add('promised_to_stop');
  }

  noteRadio({ armed }: Vehicle, heard: ReturnType<Radio['hear']>): void {
    const { stirred, chose } = heard;
    if (chose !== undefined && chose !== this.#answeredMode && this.switchSpokeLast) this.#chosenMode = chose;
    if ('chose' in heard) this.#answeredMode = undefined;
    if (!stirred) return;
    // It may be a hand-back.
    this.#switchChoice = this.#chosenMode = undefined;
    this.switchSpokeLast = armed;
    [this.#operatorAskedNs, this.#isOperatorsMode] = [-Infinity, false];
    if (this.#isFormat2) return;
    this.#takeover = undefined;
    this.causes.add('vehicle_changed');
    this.#allow('takeover', 'hand_back', 'repair');
  }

  /** Call it when the vehicle reports its mode, with what it reported before, and the echoes' `deliveredNs`. */
  noteReading(vehicle: Vehicle, before: Pick<Vehicle, 'mode' | 'armed' | 'modeNs'>, deliveredNs = NaN): void {
    const { make, mode, armed, modeNs } = vehicle;
    for (const request of this.#requests.values()) {
      // A stall on the link delays the answers too.
      const stalled = modeNs - before.modeNs > STALL_NS && before.modeNs - request.arrivedNs <= ANSWER_NS;
      if (stalled || (!this.#isFormat2 && request.sentNs >= deliveredNs)) request.arrivedNs = modeNs;
    }
    const wasAsked = [mode, ANY_MODE].some(
      (each) => modeNs - (this.#requests.get(each)?.arrivedNs ?? -Infinity) <= ANSWER_NS,
    );
    if (mode !== before.mode || armed !== before.armed) this.#noteChange(vehicle, before, wasAsked);
    this.mayBeOurMode ||= wasAsked;
    this.#failsafeChoseMode ||= vehicle.isInFailsafe;
    this.switchSpokeLast &&= armed;

    // Choosing the mode that is in force changes no heartbeat.
    if (armed && mode === this.#chosenMode && !takesSetpoints(make, mode))
      this.#switchChoice = `the pilot's switch moved to mode ${describeMode(make, mode)}`;
    this.#chosenMode = undefined;
  }

  #noteChange(vehicle: Vehicle, before: Pick<Vehicle, 'mode' | 'armed'>, wasAsked: boolean): void {
    const { make, traits, mode, armed, isOnGround = false } = vehicle;
    this.#switchChoice = undefined;
    this.causes.add('vehicle_changed');
    const isExplained =
      wasAsked || takesSetpoints(make, mode) || traits.mayFollowByItself(before.mode, mode, isOnGround);
    const isTakeover = armed && before.armed && !isExplained;
    this.#change = isTakeover ? { from: before.mode, atNs: vehicle.modeNs } : undefined;
    this.#takeover = isTakeover
      ? `the vehicle changed to mode ${describeMode(make, mode)} unasked`
      : undefined;

    const isFirst = Number.isNaN(before.mode);
    if (!armed) this.#isManualModeLent = false;
    if (mode === before.mode || isFirst) return;
    this.mayBeOurMode = this.#failsafeChoseMode = false;
    this.#isOperatorsMode = vehicle.modeNs - this.#operatorAskedNs <= ANSWER_NS;
    this.#isManualModeLent = this.#isFormat2 && wasAsked && vehicle.isInAir;
    if (takesSetpoints(make, mode)) this.#allow('hand_back');
  }

  #isOnSticks({ traits }: Vehicle, nowNs: number): boolean {
    return nowNs - this.#agentSticksNs <= traits.sticksNs + READING_NS;
  }

  /** In the air a manual mode is a pilot's, whoever armed. */
  #isPilotsMode(vehicle: Vehicle, nowNs: number): boolean {
    return (
      vehicle.isInManualMode &&
      vehicle.isInAir &&
      !this.#isManualModeLent &&
      !this.#isOnSticks(vehicle, nowNs)
    );
  }

  #allow(...grounds: Ground[]): void {
    if (!this.#isFormat2) for (const ground of grounds) this.#grounds.add(ground);
  }

  #forgetTakeover(): void {
    this.#takeover = this.#switchChoice = this.#chosenMode = undefined;
    this.switchSpokeLast = false;
  }
}
