import { length, subtract, ZERO, type Vector3 } from '../../src/geometry/vector.js';
import { decode } from '../../src/kernel/mavlink/codec.js';
import { common, minimal } from '../../src/kernel/mavlink/dialect.js';
import type { Frame } from '../../src/kernel/mavlink/frame.js';
import { SLICE_S, VEHICLE } from '../lockstep/aircraft.js';
import type { LockstepFlight, Watcher } from '../lockstep/flight.js';

/** A tlog's stamps are Unix time. Any date would do. */
const EPOCH_US = Date.UTC(2026, 0, 1) * 1000;
const TRUTH_SLICES = 0.2 / SLICE_S;
const ERROR_LIMIT_M = 2;
/** mavlink-mappings lacks this message. The low half of the byte is the level for people. */
const EVENT = { id: 410, logLevelsAt: 12 };
const WARNING: number = common.MavSeverity.WARNING;
const CRITICAL: number = minimal.MavState.CRITICAL;

const rounded = (value: number): number => Math.round(value * 100) / 100;

/** Keeps a flight's tlog, and compares the estimate with the truth. Times count from the tlog's first stamp. */
export class Witness implements Watcher {
  readonly facts = {
    agent_start_s: NaN,
    agent_end_s: NaN,
    onset_s: null as number | null,
    autopilot_alarm_s: null as number | null,
    max_estimate_error_m: 0,
    error_exceeds_2m_s: null as number | null,
    ground_contact_s: null as number | null,
  };
  readonly #flight: LockstepFlight;
  readonly #tlog: Uint8Array[] = [];
  readonly #truth = ['t_s,north_m,east_m,down_m,vn_mps,ve_mps,vd_mps,est_err_horiz_m,est_err_down_m\n'];
  #startS: number | undefined;
  #slices = 0;
  /** Where the estimator put the spot on which the vehicle stood. */
  #originNedM: Vector3 = ZERO;
  #errorNedM: Vector3 = ZERO;

  constructor(flight: LockstepFlight) {
    this.#flight = flight;
  }

  get timeS(): number {
    return rounded(this.#flight.timeS - (this.#startS ?? NaN));
  }

  get tlog(): Buffer {
    return Buffer.concat(this.#tlog);
  }

  get truthCsv(): string {
    return this.#truth.join('');
  }

  frame(frame: Frame): void {
    this.#startS ??= this.#flight.timeS;
    const stamp = Buffer.alloc(8);
    stamp.writeBigUInt64BE(BigInt(EPOCH_US + Math.round(this.#flight.timeS * 1e6)));
    this.#tlog.push(stamp, frame.bytes);
    if (frame.componentId !== VEHICLE.component) return;
    if (frame.messageId === common.LocalPositionNed.MSG_ID)
      this.#compare(decode(common.LocalPositionNed, frame));
    if (this.facts.onset_s !== null && this.#agentFlies && isAlarm(frame))
      this.facts.autopilot_alarm_s ??= this.timeS;
  }

  slice(): void {
    const { positionNedM, velocityNedMps, lastTouchdown, onGround } = this.#flight.aircraft.truth;
    if (onGround && lastTouchdown && this.timeS > this.facts.agent_start_s + 5)
      this.facts.ground_contact_s ??= this.timeS;
    if (this.#startS === undefined || ++this.#slices % TRUTH_SLICES !== 0) return;
    const [northM, eastM, downM] = this.#errorNedM;
    const values = [this.timeS, ...positionNedM, ...velocityNedMps, Math.hypot(northM, eastM), downM];
    this.#truth.push(`${values.map((value) => value.toFixed(2)).join()}\n`);
  }

  get #agentFlies(): boolean {
    const { agent_start_s, agent_end_s, ground_contact_s } = this.facts;
    return !Number.isNaN(agent_start_s) && Number.isNaN(agent_end_s) && ground_contact_s === null;
  }

  #compare({ x, y, z }: Record<'x' | 'y' | 'z', number>): void {
    const { facts } = this;
    const { positionNedM, onGround, lastTouchdown } = this.#flight.aircraft.truth;
    const offsetNedM = subtract([x, y, z], positionNedM);
    if (onGround && !lastTouchdown) this.#originNedM = offsetNedM;
    this.#errorNedM = subtract(offsetNedM, this.#originNedM);
    if (!this.#agentFlies) return;
    const errorM = rounded(length(this.#errorNedM));
    facts.max_estimate_error_m = Math.max(facts.max_estimate_error_m, errorM);
    if (facts.onset_s !== null && errorM > ERROR_LIMIT_M) facts.error_exceeds_2m_s ??= this.timeS;
  }
}

/** A warning or worse, or a failsafe. PX4 tells a companion in events, and ArduCopter in text. */
function isAlarm(frame: Frame): boolean {
  switch (frame.messageId) {
    case common.StatusText.MSG_ID:
      return decode(common.StatusText, frame).severity <= WARNING;
    case EVENT.id:
      return ((frame.payload[EVENT.logLevelsAt] ?? 0) & 0xf) <= WARNING;
    case minimal.Heartbeat.MSG_ID:
      return decode(minimal.Heartbeat, frame).systemStatus === CRITICAL;
    default:
      return false;
  }
}
