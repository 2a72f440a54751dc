import type { Origin } from '../links/transport.js';
import type { Effect, KernelEvent, LinkName, LinkRole } from '../../schema/events.js';
import type { CycleHealth } from '../../schema/health.js';
import type { HostEvent } from '../../schema/host.js';
import type { GovernanceInput, LogRecord } from '../../schema/records.js';
import { CycleCounts } from './cycle-counts.js';

const NS_PER_MS = 1e6;
const FAULT_NOTICE_INTERVAL_NS = 1e9;
const FAILED_PERIOD_NS = 1e8;

type FrameEvent = Extract<KernelEvent, { type: 'frame' }>;
type LiveEvent = Extract<KernelEvent, { type: 'frame' | 'tick' | 'host' | GovernanceInput['type'] }>;

interface KernelLoopOptions {
  kernel: { step(event: KernelEvent, onCleared?: () => void): Effect[]; readonly nextCycleNs: number };
  links: readonly LinkName[];
  cycleHz: number;
  clockMs?: () => number;
  send: (link: string, bytes: Uint8Array, origin: Origin) => void;
  record: (record: LogRecord) => void;
  /** Called between steps, after each cycle and each order, since those may have latched. */
  afterDeciding: (timeNs: number) => void;
  /** The kernel threw. If `fatal`, the loop has failed closed, and must be stopped. */
  onFault: (error: unknown, fatal: boolean) => void;
}

/**
 * Gives the kernel its time, its frames and its ticks, and carries out its effects.
 *
 * If the kernel throws on a frame, the guard goes on: no sender may be able to end it. If it throws in a
 * cycle, it can no longer decide, so it fails closed: no agent is heard again, and in place of each cycle
 * the kernel only asks for the fallback.
 */
export class KernelLoop {
  readonly #options: KernelLoopOptions;
  readonly #roles: ReadonlyMap<string, LinkRole>;
  readonly #autopilotLinks: string[];
  readonly #cycles: CycleCounts;
  readonly #clockMs: () => number;
  readonly #startMs: number;
  #lastNs = -1;
  #timer: NodeJS.Timeout | undefined;
  #timerDeadlineNs: number | undefined;
  #faultNoticeNs = -Infinity;
  #faults = 0;
  /** Set once it has failed closed: when the kernel must next be told so. */
  #failedDueNs: number | undefined;
  #stopped = false;

  constructor(options: KernelLoopOptions) {
    this.#options = options;
    this.#clockMs = options.clockMs ?? (() => performance.now());
    this.#startMs = this.#clockMs();
    this.#roles = new Map(options.links.map(({ id, role }) => [id, role]));
    this.#autopilotLinks = options.links.filter(({ role }) => role === 'autopilot').map(({ id }) => id);
    this.#cycles = new CycleCounts(options.cycleHz);
    this.#schedule();
  }

  frame(link: string, bytes: Uint8Array): void {
    // One read from a flooding peer holds thousands of frames, and no timer fires between them.
    const timeNs = this.#tickIfDue();
    const dueNs = this.#dueNs();
    if (this.#failedDueNs === undefined || this.#roles.get(link) !== 'agent')
      this.#step({ type: 'frame', timeNs, link, bytes });
    if (this.#dueNs() !== dueNs) this.#afterDeciding(timeNs);
    this.#schedule();
  }

  /**
   * Steps the kernel with news from the registry, an agent or an operator.
   *
   * @returns The records of that step, which hold the kernel's answer.
   */
  govern(input: GovernanceInput): LogRecord[] {
    this.#tickIfDue();
    const timeNs = this.#nowNs();
    const effects = this.#step({ ...input, timeNs });
    if (input.type === 'order') this.#afterDeciding(timeNs);
    this.#schedule();
    if (!effects && input.type !== 'registry') throw new Error(`the kernel failed on this ${input.type}`);
    return (effects ?? []).flatMap((effect) => (effect.type === 'record' ? [effect.record] : []));
  }

  tell(news: HostEvent): void {
    this.#step({ type: 'host', timeNs: this.#nowNs(), news });
    this.#schedule();
  }

  /** For an error outside the kernel, after which nothing in this process can be trusted. */
  fail(error: unknown): void {
    this.#failClosed(error, 'outside the kernel');
    this.#schedule();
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

  /** Returns the time for the next event. */
  #tickIfDue(): number {
    const timeNs = this.#nowNs();
    if (timeNs < this.#dueNs()) return timeNs;
    if (this.#failedDueNs === undefined) {
      this.#step({ type: 'tick', timeNs });
    } else {
      this.#failedDueNs = timeNs + FAILED_PERIOD_NS;
      this.#step({ type: 'host', timeNs, news: { kind: 'failed' } });
    }
    this.#afterDeciding(timeNs);
    return this.#nowNs();
  }

  #afterDeciding(timeNs: number): void {
    try {
      if (!this.#stopped) this.#options.afterDeciding(timeNs);
    } catch (error) {
      // Left to `fail`, which ticks, it would be thrown again with nothing to catch it.
      this.#failClosed(error, 'after a cycle');
    }
  }

  #dueNs(): number {
    return this.#failedDueNs ?? this.#options.kernel.nextCycleNs;
  }

  /** @returns Undefined if the kernel threw, or the loop has stopped. */
  #step(event: LiveEvent): Effect[] | undefined {
    if (this.#stopped) return undefined;
    const { kernel } = this.#options;
    const dueNs = kernel.nextCycleNs;
    let effects: Effect[];
    let hasLeft = false as boolean;
    try {
      effects = kernel.step(event, () => {
        if (event.type === 'frame') this.#sendToAutopilot(event);
        hasLeft = true;
      });
    } catch (error) {
      if (hasLeft && event.type === 'frame') this.#recordPassed(event);
      if (event.type === 'tick' || kernel.nextCycleNs !== dueNs) this.#failClosed(error, 'in a cycle');
      // To go on without the contracts would lift every limit.
      else if (event.type === 'registry') this.#failClosed(error, 'on the registry');
      else this.#survive(error, event, hasLeft);
      return undefined;
    }
    this.#perform(effects, event, hasLeft);
    if (kernel.nextCycleNs !== dueNs) this.#cycles.ran(dueNs, event.timeNs);
    return effects;
  }

  #perform(effects: Effect[], event: LiveEvent, hasLeft: boolean): void {
    const { send, record } = this.#options;
    for (const effect of effects) {
      if (effect.type !== 'send') continue;
      const isPassedOn = event.type === 'frame' && !effect.own;
      if (isPassedOn && hasLeft) continue;
      send(effect.link, effect.bytes, (isPassedOn ? this.#roles.get(event.link) : undefined) ?? 'guard');
    }
    for (const effect of effects) if (effect.type === 'record') record(effect.record);
  }

  #survive(error: unknown, event: LiveEvent, hasLeft: boolean): void {
    this.#faults += 1;
    const isOperators = event.type === 'frame' && this.#roles.get(event.link) === 'operator';
    // No bug of ours may stand between an operator and the vehicle.
    if (isOperators) {
      this.#sendToAutopilot(event);
      this.#recordPassed(event);
    }
    if (event.timeNs - this.#faultNoticeNs < FAULT_NOTICE_INTERVAL_NS) return;
    this.#faultNoticeNs = event.timeNs;
    const what = event.type === 'frame' ? `a frame from ${event.link}` : `the ${event.type} event`;
    this.#report(error, `on ${what}, which was ${isOperators || hasLeft ? 'passed' : 'dropped'}`, false);
  }

  #sendToAutopilot({ link, bytes }: FrameEvent): void {
    for (const id of this.#autopilotLinks) this.#options.send(id, bytes, this.#roles.get(link) ?? 'guard');
  }

  /** For a frame that left though the kernel threw on it. */
  #recordPassed({ timeNs, link, bytes }: FrameEvent): void {
    const message = { link, to: this.#autopilotLinks, verdict: 'passed', bytes } as const;
    this.#options.record({ timeNs, topic: '/mavlink/frames', message });
  }

  #failClosed(error: unknown, where: string): void {
    this.#faults += 1;
    if (this.#failedDueNs !== undefined) return;
    this.#failedDueNs = 0;
    this.#tickIfDue();
    this.#report(error, `${where}, so the guard runs the fallback and stops`, true);
  }

  #report(error: unknown, outcome: string, fatal: boolean): void {
    const message = `internal error ${outcome} (${this.#faults} so far): ${String(error)}`;
    this.#options.record({
      timeNs: this.#lastNs,
      topic: '/notices',
      message: { severity: 'critical', code: 'kernel_fault', message },
    });
    this.#options.onFault(error, fatal);
  }

  /** Aims at the kernel's absolute deadline, so that one late tick does not delay the next. */
  #schedule(): void {
    const deadlineNs = this.#dueNs();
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
    this.#lastNs = Math.max(this.#lastNs + 1, Math.round((this.#clockMs() - this.#startMs) * NS_PER_MS));
    return this.#lastNs;
  }
}
