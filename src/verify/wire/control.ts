// Who has the vehicle, as far as the frames alone prove it. Where they leave room, the guard is believed.
import { decode } from '../../kernel/mavlink/codec.js';
import { common, MESSAGES } from '../../kernel/mavlink/dialect.js';
import type { HostEvent } from '../reading/governance.js';
import { describeMode, type Make, mayFollowByItself, modeNamedIn, takesSetpoints } from './modes.js';
import { isForcedDisarm, isSetpoint, type Packet } from './packet.js';
import { rightOf } from './rights.js';
import type { Vehicle } from './vehicle.js';

/** A change of mode this soon after a request may be its answer. */
const ANSWER_NS = 3e9;
/** Longer than a heartbeat's period. */
const STALL_NS = 1.4e9;
const MAX_ASKS = 64;
const ANY_MODE = -1;

/** What could explain a change in the guard's account of who has the vehicle. */
export type Cause =
  'vehicle_changed' | 'operator_spoke' | 'kill' | 'resume' | 'stop' | 'land' | 'promised_to_stop';

export class Control {
  /** How a human or a failsafe took the vehicle, while they have it. */
  takeover: string | undefined;
  /** An operator's kill, until Resume. */
  isKilled = false;
  /** Since the last cycle. */
  readonly causes = new Set<Cause>();
  /** From before a restart. Each explains one change, until the agent first flies. */
  readonly recalled = new Set<Cause>();
  /** The guard has said that its cycle is broken. */
  hasFailed = false;
  /** When the agent or the guard last asked for each mode. */
  readonly #askedNs = new Map<number, number>();

  /** `sinceNs`: when the frames begin, if earlier ones, which may have asked for anything, are not known. */
  constructor(sinceNs: number | undefined) {
    if (sinceNs === undefined) return;
    this.#askedNs.set(ANY_MODE, sinceNs);
    // What a restart remembered may be among the missing records too.
    for (const cause of ['kill', 'operator_spoke', 'stop', 'land'] as const) this.recalled.add(cause);
  }

  /**
   * Call it with each frame of the agent's or the guard's that reached the vehicle and may move it. Only the
   * guard's are read exactly, with `make`: many of an agent's commands imply a mode, or spell one loosely.
   */
  noteRequest(make: Make | undefined, packet: Packet): void {
    if (!packet.command && packet.name !== 'SET_MODE') return;
    const mode = make ? modeNamedIn(make, packet) : ANY_MODE;
    if (mode !== undefined) this.#askedNs.set(this.#askedNs.size < MAX_ASKS ? mode : ANY_MODE, packet.timeNs);
  }

  noteOperator(vehicle: Vehicle, packet: Packet, systemId: number, guardComponentId: number): void {
    const { name, command, frame } = packet;
    if (rightOf(packet) === 'always') return;
    this.causes.add('operator_spoke');
    const isForVehicle = (target: number) => target === 0 || target === systemId;

    if (isSetpoint(packet)) {
      const { targetSystem } = decode(
        MESSAGES.get(frame.messageId) as typeof common.SetAttitudeTarget,
        frame,
      );
      if (vehicle.armed && isForVehicle(targetSystem)) this.takeover = `an operator sent ${String(name)}`;
      return;
    }
    // It may be a hand-back.
    if (command ?? name === 'SET_MODE') this.takeover = undefined;
    if (!command || !isForVehicle(command.targetSystem)) return;
    if (isForcedDisarm(packet) || (name === 'DO_FLIGHTTERMINATION' && command.param(1) > 0.5)) {
      this.isKilled = true;
      this.causes.add('kill');
    } else if (
      name === 'DO_PAUSE_CONTINUE' &&
      command.param(1) === 1 &&
      command.targetComponent === guardComponentId
    ) {
      this.isKilled = false;
      this.causes.add('resume');
    }
  }

  noteHost({ kind, memory }: HostEvent): void {
    this.hasFailed ||= kind === 'failed';
    if (memory?.killed) this.recalled.add('kill');
    if (memory?.flight && memory.flight.holder !== 'agent') this.recalled.add('operator_spoke');
    if (memory?.flight?.latch?.cause === 'operator_stop') this.recalled.add('stop');
    if (memory?.flight?.latch?.cause === 'operator_land') this.recalled.add('land');
  }

  /** An order that an operator gave through the API. The guard may refuse a kill until it has heard the vehicle. */
  noteOrder(command: string, isVehicleHeard: boolean): void {
    if (command !== 'stop' && command !== 'land' && command !== 'kill' && command !== 'resume') return;
    this.causes.add(command);
    if (command === 'resume') this.takeover = undefined;
    if (command === 'kill' || command === 'resume') this.isKilled = command === 'kill' && isVehicleHeard;
  }

  /** An order that the guard says it obeys. It may refuse to stop or land, as it does over a pilot. */
  notePromise(command: string): void {
    if (command === 'stop' || command === 'land') this.causes.add('promised_to_stop');
  }

  /** Call it when the vehicle reports its mode, with what it reported before. */
  noteReading(
    { make, mode, armed, modeNs, isOnGround }: Vehicle,
    before: Pick<Vehicle, 'mode' | 'armed' | 'modeNs'>,
  ): void {
    // A stall on the link delays the answers too.
    if (modeNs - before.modeNs > STALL_NS) {
      for (const [asked, atNs] of this.#askedNs)
        if (before.modeNs - atNs <= ANSWER_NS) this.#askedNs.set(asked, modeNs);
    }
    if (mode === before.mode && armed === before.armed) return;
    this.causes.add('vehicle_changed');
    const wasAsked = [mode, ANY_MODE].some(
      (each) => modeNs - (this.#askedNs.get(each) ?? -Infinity) <= ANSWER_NS,
    );
    const isExplained =
      wasAsked || takesSetpoints(make, mode) || mayFollowByItself(make, before.mode, mode, isOnGround);
    const isTakeover = armed && before.armed && !isExplained;
    this.takeover = isTakeover
      ? `the vehicle changed to mode ${describeMode(make, mode)} unasked`
      : undefined;
  }
}
