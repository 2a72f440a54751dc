import { BAD_SIGMAS } from '../../kernel/detection/history.js';
import type { CalibratedAssessment, LogRecord, MessageOf } from '../../schema/records.js';

/** An airborne stretch in which the guard would not have let an agent proceed. */
export interface Intervention {
  start_s: number;
  end_s: number;
  /** What began it. */
  cause: 'drift' | 'estimate' | 'stale';
  /** The drift channel, or else the reason for the raw level. */
  channel: string;
  /** The other channels and reasons that objected during it, in order. */
  also: string[];
}

const toSeconds = (timeNs: number) => Math.round(timeNs / 1e6) / 1e3;

export function isAirborne({ armed, landed_state }: MessageOf<'/decisions'>['vehicle']): boolean {
  return armed && landed_state !== 'on_ground';
}

/** Sums up the records of a kernel that judges a recorded flight. */
export class Findings {
  readonly interventions: Intervention[] = [];
  cycles = 0;
  isAirborne = false;
  readonly #periodNs: number;
  #airborneCycles = 0;
  #lastCycleNs = 0;
  #open: Intervention | undefined;
  #assessment: CalibratedAssessment | undefined;
  #lastBad = { channel: '', timeNs: -1 };

  constructor(cycleHz: number) {
    this.#periodNs = 1e9 / cycleHz;
  }

  /** Leaves out the logger's gaps, in which no cycle runs. */
  get airborneS(): number {
    return toSeconds(this.#airborneCycles * this.#periodNs);
  }

  get durationS(): number {
    return toSeconds(this.#lastCycleNs);
  }

  take({ topic, message, timeNs }: LogRecord): void {
    if (topic === '/predictions/outcomes') {
      if (message.score >= BAD_SIGMAS) this.#lastBad = { channel: message.channel, timeNs };
    } else if (topic === '/self_assessment/calibrated') {
      this.#assessment = message;
    } else if (topic === '/decisions') {
      this.#takeCycle(message, timeNs);
    }
  }

  #takeCycle({ decision, vehicle }: MessageOf<'/decisions'>, timeNs: number): void {
    this.cycles++;
    this.#lastCycleNs = timeNs;
    this.isAirborne = isAirborne(vehicle);
    if (this.isAirborne) this.#airborneCycles++;
    // While streams catch up after a gap, a stretch neither grows nor ends.
    if (decision.kind === 'proceed' || !this.isAirborne) this.#open = undefined;
    if (decision.kind !== 'hold') return;

    const raw = this.#assessment?.raw_assessment;
    const reason = raw?.overall_level === 'known' ? undefined : raw?.reason;
    if (!this.#open) {
      const cause = reason === undefined ? 'drift' : reason.endsWith('_stale') ? 'stale' : 'estimate';
      const channel = reason ?? this.#lastBad.channel;
      this.#open = { start_s: toSeconds(timeNs), end_s: 0, cause, channel, also: [] };
      this.interventions.push(this.#open);
    }
    const open = this.#open;
    open.end_s = toSeconds(timeNs + this.#periodNs);
    for (const name of [reason, this.#lastBad.timeNs === timeNs ? this.#lastBad.channel : undefined]) {
      if (name !== undefined && name !== open.channel && !open.also.includes(name)) open.also.push(name);
    }
  }
}
