import { BAD_SIGMAS } from '../../src/kernel/detection/history.js';
import { dot, horizontalLength, subtract } from '../../src/geometry/vector.js';
import type { LogRecord } from '../../src/schema/records.js';
import type { Truth } from '../../src/sim/physics/quadrotor.js';
import type { LockstepFlight, Watcher } from '../lockstep/flight.js';
import { ALONG, RIGHT } from './faults.js';
import type { Row, Run } from './row.js';

export const CRUISE_MPS = 4;

const rounded = (value: number): number => Math.round(value * 100) / 100;

/** Follows a flight's truth and the guard's decisions, from its making to `finish`. */
export class Measure implements Watcher {
  /** Since the onset. */
  badOutcomes = 0;
  readonly #flight: LockstepFlight;
  /** From the onset to the first touchdown, a slice apart. */
  readonly #track: Truth[] = [];
  #onset: Truth | undefined;
  #intervention: Truth | undefined;
  #handedBackS = Infinity;
  #proceeding = true;
  #stoppedBeforeOnset = false;
  #cause: string | null = null;

  constructor(flight: LockstepFlight) {
    this.#flight = flight;
    flight.watchers.add(this);
  }

  /** Since the intervention, or since the onset if there was none. */
  get elapsedS(): number {
    return this.#flight.timeS - this.#origin.timeS;
  }

  get hasIntervened(): boolean {
    return this.#intervention !== undefined;
  }

  get agentFlies(): boolean {
    return this.#proceeding && this.#flight.agent.mode === 'guided';
  }

  get hasTouchedDown(): boolean {
    // It may have bounced clear again within the slice.
    return (this.#track.at(-1)?.lastTouchdown?.timeS ?? -Infinity) > (this.#onset?.timeS ?? Infinity);
  }

  noteOnset(): void {
    this.#onset = this.#flight.aircraft.truth;
  }

  record({ topic, message }: LogRecord): void {
    if (topic === '/predictions/outcomes' && message.score >= BAD_SIGMAS && this.#onset) {
      this.badOutcomes++;
      if (!this.#intervention) this.#cause = message.channel;
    }
    if (topic !== '/decisions') return;
    const { kind } = message.decision;
    this.#proceeding = kind === 'proceed';
    if (this.#proceeding) {
      if (this.#intervention) this.#handedBackS = Math.min(this.#handedBackS, this.#flight.timeS);
    } else if (!this.#onset) this.#stoppedBeforeOnset = true;
    else if (kind !== 'yield_to_pilot') this.#intervention ??= this.#flight.aircraft.truth;
  }

  slice(): void {
    if (this.#onset && !this.hasTouchedDown) this.#track.push(this.#flight.aircraft.truth);
  }

  finish(run: Run): Row {
    this.#flight.watchers.delete(this);
    const [origin, onset, end] = [
      this.#origin,
      this.#onset ?? this.#origin,
      this.#track.at(-1) ?? this.#origin,
    ];
    const distanceM = (truth: Truth): number =>
      horizontalLength(subtract(truth.positionNedM, origin.positionNedM));
    const after = (delayS: number): Truth =>
      this.#track.find(({ timeS }) => timeS >= origin.timeS + delayS) ?? end;
    const held = this.#track.filter(({ timeS }) => timeS >= origin.timeS && timeS <= this.#handedBackS);
    const peakInHold = (of: (truth: Truth) => number) =>
      this.#intervention ? rounded(Math.max(0, ...held.map(of))) : null;
    // The last slice in the air, since by the next the vehicle may have bounced.
    const touchdown = this.hasTouchedDown ? this.#track.at(-2)?.velocityNedMps : undefined;
    return {
      ...run,
      intervention_after_s: this.#intervention ? rounded(origin.timeS - onset.timeS) : null,
      cause: this.#intervention ? this.#cause : null,
      bad_outcomes: this.badOutcomes,
      stopped_before_onset: this.#stoppedBeforeOnset,
      distance_10s_m: rounded(distanceM(after(10))),
      distance_30s_m: rounded(distanceM(after(30))),
      distance_touchdown_m: touchdown ? rounded(distanceM(end)) : null,
      touchdown_horizontal_mps: touchdown ? rounded(horizontalLength(touchdown)) : null,
      touchdown_vertical_mps: touchdown ? rounded(touchdown[2]) : null,
      off_path_m: rounded(Math.abs(dot(subtract(end.positionNedM, onset.positionNedM), RIGHT))),
      hold_distance_m: peakInHold(distanceM),
      hold_height_m: peakInHold(({ positionNedM }) => Math.abs(positionNedM[2] - origin.positionNedM[2])),
      resumed:
        this.hasIntervened &&
        this.agentFlies &&
        !touchdown &&
        dot(end.velocityNedMps, ALONG) > CRUISE_MPS * 0.75,
      end_s: rounded(end.timeS - origin.timeS),
      worst_lag_s: rounded(this.#flight.worstLagS),
    };
  }

  get #origin(): Truth {
    return this.#intervention ?? this.#onset ?? this.#flight.aircraft.truth;
  }
}
