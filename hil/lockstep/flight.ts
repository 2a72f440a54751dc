import { Kernel } from '../../src/kernel/kernel.js';
import { decode } from '../../src/kernel/mavlink/codec.js';
import { common } from '../../src/kernel/mavlink/dialect.js';
import { parseFrame, type Frame } from '../../src/kernel/mavlink/frame.js';
import type { Config } from '../../src/schema/config.js';
import type { KernelEvent, LinkName } from '../../src/schema/events.js';
import type { LogRecord } from '../../src/schema/records.js';
import { LockstepAgent } from './agent.js';
import { SLICE_S, type Aircraft } from './aircraft.js';

export const LINKS: LinkName[] = [
  { id: 'autopilot', role: 'autopilot' },
  { id: 'agent', role: 'agent' },
];

/** The guard starts this long before the aircraft is ready. Any sooner would only cost time. */
const GUARD_LEAD_S = 8;
/** The agent asks for ATTITUDE at least this often. */
const SLOWEST_ATTITUDE_S = 0.2;

type WithoutTime<Event> = Event extends unknown ? Omit<Event, 'timeNs'> : never;

export interface Watcher {
  /** Each frame on the autopilot's link, in either direction. */
  frame?(frame: Frame): void;
  record?(record: LogRecord): void;
  /** After each slice. */
  slice?(): void;
}

/**
 * An agent, the guard's kernel and an aircraft on one simulated clock. Without a config there is no guard.
 *
 * @example
 * const flight = new LockstepFlight(aircraft, configSchema.parse({}));
 * await climbOut(flight, 10);
 * aircraft.setFaults({ gps: { kind: 'loss' } });
 * await flight.flyFor(30);
 */
export class LockstepFlight {
  readonly aircraft: Aircraft;
  readonly agent: LockstepAgent;
  readonly watchers = new Set<Watcher>();
  /** Changes a frame on its way from the autopilot. */
  doctor: ((frame: Frame) => Uint8Array) | undefined;
  readonly #kernel: Kernel | undefined;
  /** The least and the most by which ATTITUDE's stamp was behind our clock. */
  readonly #behindS = { least: Infinity, most: -Infinity };
  #attitudeS: number | undefined;
  #worstGapS = 0;

  constructor(aircraft: Aircraft, config?: Config) {
    this.aircraft = aircraft;
    this.agent = new LockstepAgent(aircraft.autopilot);
    this.#kernel = config && new Kernel(config, LINKS);
  }

  get timeS(): number {
    return this.aircraft.truth.timeS;
  }

  /** How late the autopilot's telemetry ever came, or how long it was overdue, once it was ready. */
  get worstLagS(): number {
    return Math.max(this.#behindS.most - this.#behindS.least, this.#worstGapS - SLOWEST_ATTITUDE_S, 0);
  }

  /** Flies until `done`, or until the time is up. Resolves to whether it was done. */
  async flyFor(durationS: number, done: () => boolean = () => false): Promise<boolean> {
    for (const endS = this.timeS + durationS - SLICE_S / 2; this.timeS < endS;) {
      await this.#slice();
      if (done()) return true;
    }
    return false;
  }

  /** For what the agent's own writer can't say: any bytes, or a registry. */
  give(event: WithoutTime<KernelEvent>): void {
    this.#step({ ...event, timeNs: Math.round(this.timeS * 1e3) * 1e6 });
  }

  async #slice(): Promise<void> {
    const fromAutopilot = await this.aircraft.advance();
    if (this.#kernel && this.timeS < this.aircraft.readyS - GUARD_LEAD_S) return;
    const timeNs = Math.round(this.timeS * 1e3) * 1e6;
    for (const bytes of fromAutopilot) {
      const frame = parseFrame(bytes);
      this.#measureLag(frame);
      for (const watcher of this.watchers) watcher.frame?.(frame);
      this.#step({ type: 'frame', timeNs, link: 'autopilot', bytes: this.doctor?.(frame) ?? bytes });
    }
    for (const bytes of this.agent.act()) this.#step({ type: 'frame', timeNs, link: 'agent', bytes });
    this.#step({ type: 'tick', timeNs });
    for (const watcher of this.watchers) watcher.slice?.();
  }

  #step(event: KernelEvent): void {
    if (!this.#kernel) {
      if (event.type === 'frame') this.#send(event.link === 'agent' ? 'autopilot' : 'agent', event.bytes);
      return;
    }
    for (const effect of this.#kernel.step(event)) {
      if (effect.type === 'send') this.#send(effect.link, effect.bytes);
      else for (const watcher of this.watchers) watcher.record?.(effect.record);
    }
  }

  #send(link: string, bytes: Uint8Array): void {
    const frame = parseFrame(bytes);
    if (link === 'agent') {
      this.agent.hear(frame);
      return;
    }
    this.aircraft.receive(bytes);
    for (const watcher of this.watchers) watcher.frame?.(frame);
  }

  #measureLag(frame: Frame): void {
    if (frame.messageId !== common.Attitude.MSG_ID || this.timeS < this.aircraft.readyS) return;
    const behindS = this.timeS - decode(common.Attitude, frame).timeBootMs / 1000;
    this.#worstGapS = Math.max(this.#worstGapS, this.timeS - (this.#attitudeS ?? this.timeS));
    this.#attitudeS = this.timeS;
    this.#behindS.least = Math.min(this.#behindS.least, behindS);
    this.#behindS.most = Math.max(this.#behindS.most, behindS);
  }
}
