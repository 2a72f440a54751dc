import { BAD_SIGMAS } from '../../kernel/detection/history.js';
import { NO_POSITION, OUT_OF_CONTROL } from '../../kernel/observer.js';
import type { Advisory, CalibratedAssessment, LogRecord, MessageOf } from '../../schema/records.js';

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

/** A stretch in which a sensor or a motor misbehaved while the autopilot coped. */
export interface Advised {
  start_s: number;
  /** When the guard would have withdrawn it, or the log ended. */
  end_s: number;
  channel: string;
  message: string;
  check: string;
}

const CONTROL = ['upset', 'attitude_tracking', 'motor_balance'];

const toSeconds = (timeNs: number) => Math.round(timeNs / 1e6) / 1e3;

export function isAirborne({ armed, landed_state }: MessageOf<'/decisions'>['vehicle']): boolean {
  return armed && landed_state !== 'on_ground';
}

/** Sums up the records of a kernel that judges a recorded flight. */
export class Findings {
  readonly interventions: Intervention[] = [];
  readonly advisories: Advised[] = [];
  cycles = 0;
  isAirborne = false;
  readonly #periodNs: number;
  #airborneCycles = 0;
  #noPositionCycles = 0;
  readonly #advising = new Map<string, Advised>();
  #lastCycleNs = 0;
  #open: Intervention | undefined;
  #assessment: CalibratedAssessment | undefined;
  #lossOfControl = '';
  #lastBad = { channel: '', timeNs: -1 };

  constructor(cycleHz: number) {
    this.#periodNs = 1e9 / cycleHz;
  }

  /** Leaves out the logger's gaps, in which no cycle runs. */
  get airborneS(): number {
    return toSeconds(this.#airborneCycles * this.#periodNs);
  }

  get noPositionS(): number {
    return toSeconds(this.#noPositionCycles * this.#periodNs);
  }

  get durationS(): number {
    return toSeconds(this.#lastCycleNs);
  }

  take({ topic, message, timeNs }: LogRecord): void {
    if (topic === '/predictions/outcomes') {
      if (message.score >= BAD_SIGMAS) this.#lastBad = { channel: message.channel, timeNs };
      this.#lossOfControl =
        CONTROL.find((name) => (message.scores[name] ?? 0) >= BAD_SIGMAS) ?? this.#lossOfControl;
    } else if (topic === '/self_assessment/calibrated') {
      this.#assessment = message;
    } else if (topic === '/decisions') {
      this.#takeCycle(message, timeNs);
    } else if (topic === '/notices' && message.advisory) {
      this.#takeAdvisory(message.advisory, message.code === 'advisory_ended', timeNs);
    }
  }

  #takeAdvisory({ channel, message, check }: Advisory, hasEnded: boolean, timeNs: number): void {
    if (hasEnded) {
      this.#advising.delete(channel);
      return;
    }
    const advised = {
      start_s: toSeconds(timeNs),
      end_s: toSeconds(timeNs + this.#periodNs),
      channel,
      message,
      check,
    };
    this.advisories.push(advised);
    this.#advising.set(channel, advised);
  }

  #takeCycle({ decision, vehicle }: MessageOf<'/decisions'>, timeNs: number): void {
    this.cycles++;
    this.#lastCycleNs = timeNs;
    this.isAirborne = isAirborne(vehicle);
    if (this.isAirborne) this.#airborneCycles++;
    for (const advised of this.#advising.values()) advised.end_s = toSeconds(timeNs);
    const isByHand = decision.reason === NO_POSITION;
    if (isByHand) this.#noPositionCycles++;
    // While streams catch up after a gap, a stretch neither grows nor ends.
    if (decision.kind === 'proceed' || isByHand || !this.isAirborne) this.#open = undefined;
    if (decision.kind !== 'hold') return;

    const raw = this.#assessment?.raw_assessment;
    const reason =
      raw?.overall_level === 'known' || decision.reason === OUT_OF_CONTROL ? undefined : raw?.reason;
    if (!this.#open) {
      const cause = reason === undefined ? 'drift' : reason.endsWith('_stale') ? 'stale' : 'estimate';
      const channel =
        reason ?? (decision.reason === OUT_OF_CONTROL ? this.#lossOfControl : this.#lastBad.channel);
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
