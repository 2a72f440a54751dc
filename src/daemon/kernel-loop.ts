import type { Effect, KernelEvent } from '../schema/events.js';
import type { CycleHealth } from '../schema/health.js';
import type { GovernanceInput, LogRecord } from '../schema/records.js';
import { CycleCounts } from './cycle-counts.js';

const NS_PER_MS = 1e6;
const FAULT_NOTICE_INTERVAL_NS = 1e9;

type LiveEvent = Extract<KernelEvent, { type: 'frame' | 'tick' | GovernanceInput['type'] }>;

interface KernelLoopOptions {
  kernel: { step(event: KernelEvent): Effect[]; readonly nextCycleNs: number };
  cycleHz: number;
  send: (link: string, bytes: Uint8Array, own: boolean) => void;
  record: (record: LogRecord) => void;
  /** Called after each tick, when the kernel is between steps. */
  afterTick: (timeNs: number) => void;
  /** The kernel threw. If `fatal`, the loop has stopped. */
  onFault: (error: unknown, fatal: boolean) => void;
}

/**
 * Gives the kernel its time, its frames and its ticks, and carries out its effects.
 *
 * If the kernel throws on a frame, that frame is lost and the guard goes on: no sender may be able to end
 * it. If it throws on a tick, it can no longer decide, so the loop stops rather than pass commands on an
 * old decision.
 */
export class KernelLoop {
  readonly #options: KernelLoopOptions;
  readonly #cycles: CycleCounts;
  readonly #startNs = process.hrtime.bigint();
  #lastNs = -1;
  #timer: NodeJS.Timeout | undefined;
  #timerDeadlineNs: number | undefined;
  #faultNoticeNs = -Infinity;
  #faults = 0;
  #stopped = false;

  constructor(options: KernelLoopOptions) {
    this.#options = options;
    this.#cycles = new CycleCounts(options.cycleHz);
    this.#schedule();
  }

  frame(link: string, bytes: Uint8Array): void {
    // One read from a flooding peer holds thousands of frames, and no timer fires between them.
    this.#tickIfDue();
    this.#step({ type: 'frame', timeNs: this.#nowNs(), link, bytes });
    this.#schedule();
  }

  /**
   * Steps the kernel with news from the registry, an agent or an operator.
   *
   * @returns The records of that step, which hold the kernel's answer.
   */
  govern(input: GovernanceInput): LogRecord[] {
    this.#tickIfDue();
    const effects = this.#step({ ...input, timeNs: this.#nowNs() });
    this.#schedule();
    if (!effects && input.type !== 'registry') throw new Error(`the kernel failed on this ${input.type}`);
    return (effects ?? []).flatMap((effect) => (effect.type === 'record' ? [effect.record] : []));
  }

  /** The kernel's time. */
  get nowNs(): number {
    return this.#nowNs();
  }

  get uptimeS(): number {
    return Math.round(this.#nowNs() / NS_PER_MS) / 1e3;
  }

  health(): CycleHealth {
    return { ...this.#cycles.at(this.#nowNs()), kernel_faults: this.#faults };
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }

  #tickIfDue(): void {
    const timeNs = this.#nowNs();
    if (timeNs < this.#options.kernel.nextCycleNs) return;
    this.#step({ type: 'tick', timeNs });
    if (!this.#stopped) this.#options.afterTick(timeNs);
  }

  /** @returns Undefined if the kernel threw, or the loop has stopped. */
  #step(event: LiveEvent): Effect[] | undefined {
    if (this.#stopped) return undefined;
    const { kernel, send, record } = this.#options;
    const dueNs = kernel.nextCycleNs;
    let effects: Effect[];
    try {
      effects = kernel.step(event);
    } catch (error) {
      this.#fault(event, error);
      return undefined;
    }
    for (const effect of effects) if (effect.type === 'send') send(effect.link, effect.bytes, effect.own);
    for (const effect of effects) if (effect.type === 'record') record(effect.record);
    if (kernel.nextCycleNs !== dueNs) this.#cycles.ran(dueNs, event.timeNs);
    return effects;
  }

  #fault(event: LiveEvent, error: unknown): void {
    const { timeNs } = event;
    const fatal = event.type === 'tick';
    this.#faults += 1;
    if (fatal) this.stop();
    else if (timeNs - this.#faultNoticeNs < FAULT_NOTICE_INTERVAL_NS) return;
    this.#faultNoticeNs = timeNs;

    const outcome = fatal
      ? 'in a cycle, so the guard stops'
      : `on ${event.type === 'frame' ? `a frame from ${event.link}` : `the ${event.type}`}, which was dropped`;
    const message = `internal error ${outcome} (${this.#faults} so far): ${String(error)}`;
    this.#options.record({
      timeNs,
      topic: '/notices',
      message: { severity: 'critical', code: 'kernel_fault', message },
    });
    this.#options.onFault(error, fatal);
  }

  /** Aims at the kernel's absolute deadline, so that one late tick does not delay the next. */
  #schedule(): void {
    const deadlineNs = this.#options.kernel.nextCycleNs;
    if (this.#stopped || deadlineNs === this.#timerDeadlineNs) return;
    clearTimeout(this.#timer);
    this.#timerDeadlineNs = deadlineNs;
    this.#timer = setTimeout(
      () => {
        this.#timerDeadlineNs = undefined;
        this.#tickIfDue();
        this.#schedule();
      },
      Math.max(1, Math.ceil((deadlineNs - this.#nowNs()) / NS_PER_MS)),
    );
  }

  /** Strictly increasing, so that the record's order is the order of its stamps. */
  #nowNs(): number {
    this.#lastNs = Math.max(this.#lastNs + 1, Number(process.hrtime.bigint() - this.#startNs));
    return this.#lastNs;
  }
}
