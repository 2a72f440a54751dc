import { Kernel } from '../../kernel/kernel.js';
import type { Config } from '../../schema/config.js';
import type { Effect, KernelEvent, LinkName } from '../../schema/events.js';
import type { Memory } from '../../schema/host.js';
import type { LogRecord } from '../../schema/records.js';
import { Random } from '../../sim/physics/random.js';
import type { SimulatedVehicle } from '../../sim/simulated-vehicle.js';
import { Line, type Parcel } from './line.js';

type Untimed<Event> = Event extends unknown ? Omit<Event, 'timeNs'> : never;
/** An event that the loop has yet to stamp. */
export type Input = Untimed<KernelEvent>;

export interface ClosedLoopOptions {
  vehicle: SimulatedVehicle;
  config: Config;
  /** Of agents and operators. The loop adds the autopilot's, named `autopilot`. */
  links: readonly LinkName[];
  /** Decides which frames a line loses. */
  seed?: number;
  /** Added to each event's stamp, as the time that a real process takes. */
  latenessNs?: () => number;
  /** Changes a frame as it leaves the autopilot, or loses it. */
  tamper?: (bytes: Uint8Array) => Uint8Array | undefined;
  /** Each step of the kernel, before its effects are carried out. */
  onStep?: (event: KernelEvent, effects: readonly Effect[]) => void;
  onRecord?: (record: LogRecord) => void;
  /** Each frame that the guard sends, on any link. */
  onSend?: (link: string, bytes: Uint8Array) => void;
  /** The guard is about to read a frame of the autopilot's. */
  onHeard?: (parcel: Parcel) => void;
  /** The autopilot has read a frame. */
  onDelivered?: (parcel: Parcel) => void;
}

export const AUTOPILOT_LINK: LinkName = { id: 'autopilot', role: 'autopilot' };

/**
 * The real kernel and a simulated vehicle on one virtual clock, with the link between them and the process
 * that the kernel runs in. The same calls give the same flight.
 *
 * @example
 * const loop = new ClosedLoop({ vehicle, config, links: [{ id: 'agent', role: 'agent' }] });
 * for (let step = 0; step < 1000; step++) {
 *   loop.advanceTo(step / 100);
 *   loop.give({ type: 'frame', link: 'agent', bytes: setpoint });
 *   loop.tick();
 * }
 */
export class ClosedLoop {
  readonly links: readonly LinkName[];
  readonly uplink: Line;
  readonly downlink: Line;
  /** The last one to run, while the guard is down. */
  kernel: Kernel;
  readonly #options: ClosedLoopOptions;
  #nowS = 0;
  #isUp = true;
  #clockZeroS = 0;
  #lastNs = -1;
  #restarts = 0;
  #stalledUntilS = -Infinity;
  /** What waits in the sockets of a stalled guard. */
  readonly #unread: (() => unknown)[] = [];
  #kept: { memory: Memory; atS: number } | undefined;
  #recalled: { memory: Memory; atS: number } | undefined;

  constructor(options: ClosedLoopOptions) {
    const { config, links, seed = 1 } = options;
    const random = new Random(seed);
    this.#options = options;
    this.links = [AUTOPILOT_LINK, ...links];
    this.uplink = new Line(random, () => this.#nowS);
    this.downlink = new Line(random, () => this.#nowS);
    this.kernel = new Kernel(config, this.links);
  }

  get nowS(): number {
    return this.#nowS;
  }

  /** The stamp of the kernel's last event. */
  get kernelNs(): number {
    return Math.max(0, this.#lastNs);
  }

  get guard(): 'running' | 'stalled' | 'down' {
    return !this.#isUp ? 'down' : this.#nowS < this.#stalledUntilS ? 'stalled' : 'running';
  }

  get stalledUntilS(): number {
    return this.#stalledUntilS;
  }

  /** Flies the vehicle up to `timeS`, and hands on every frame that has arrived by then. */
  advanceTo(timeS: number): void {
    const { vehicle, tamper } = this.#options;
    this.#nowS = timeS;
    for (const sent of vehicle.advanceTo(timeS)) {
      const bytes = tamper ? tamper(sent) : sent;
      if (bytes) this.downlink.send(bytes, AUTOPILOT_LINK.id);
    }
    this.#deliver();
    if (this.guard === 'running' && this.#unread.length > 0) {
      // As in the daemon, the overdue cycle comes before the first frame.
      this.tick();
      for (const read of this.#unread.splice(0)) read();
    }
    for (let parcel; (parcel = this.downlink.take());) this.#hear(parcel);
  }

  /** A stalled guard reads it later, and one that is down never. Then there are no effects. */
  give(input: Input): Effect[] {
    if (this.guard === 'running') return this.#step(input);
    if (this.guard === 'stalled') this.#unread.push(() => this.#step(input));
    return [];
  }

  /** Runs the cycle if it is due. */
  tick(): void {
    if (this.guard === 'running') this.#step({ type: 'tick' });
  }

  /** The process gets no processor for this long. It then reads all that has queued up, as of that time. */
  stallGuard(seconds: number): void {
    this.#stalledUntilS = Math.max(this.#stalledUntilS, this.#nowS + seconds);
  }

  /** After a `crash`, the next run has the memory of the last cycle or order. Frames on the lines go on. */
  endGuard(how: 'crash' | 'exit'): void {
    if (how === 'exit' && this.#isUp) this.#keepMemory();
    this.#isUp = false;
    this.#stalledUntilS = -Infinity;
    this.#unread.length = 0;
  }

  /**
   * Starts a new kernel, whose clock begins at 0 unless it `keepsClock`.
   *
   * @returns What the daemon would tell it first: the memory, if a run has left any.
   */
  startGuard({ keepsClock = false } = {}): Input[] {
    this.kernel = new Kernel(this.#options.config, this.links);
    this.#isUp = true;
    // On a computer no two runs have the same stamps, so no echo of the last one's probe passes for this one's.
    if (!keepsClock) [this.#clockZeroS, this.#lastNs] = [this.#nowS - 1e-6 * ++this.#restarts, -1];
    if (!this.#kept) return [];
    const { memory, atS } = (this.#recalled = this.#kept);
    return [{ type: 'host', news: { kind: 'restarted', memory, age_s: this.#nowS - atS } }];
  }

  #keepMemory(): void {
    const memory = this.kernel.memory();
    if (!memory) return;
    // As in the daemon's file, the last run's memory keeps its date when an order amends it.
    const recalled = this.#recalled;
    const isAmended = recalled?.memory.autopilot_boot_s === memory.autopilot_boot_s;
    this.#kept = { memory, atS: isAmended ? recalled.atS : this.#nowS };
  }

  #hear(parcel: Parcel): void {
    if (this.guard === 'stalled') this.#unread.push(() => this.#hear(parcel));
    if (this.guard !== 'running') return;
    this.#options.onHeard?.(parcel);
    this.#step({ type: 'frame', link: parcel.from, bytes: parcel.bytes });
  }

  #step(input: Input): Effect[] {
    const { latenessNs, onStep, onRecord, onSend } = this.#options;
    const clockNs = Math.round((this.#nowS - this.#clockZeroS) * 1e9);
    this.#lastNs = Math.max(this.#lastNs + 1, clockNs) + (latenessNs?.() ?? 0);
    const event: KernelEvent = Object.assign({ timeNs: this.#lastNs }, input);
    const dueNs = this.kernel.nextCycleNs;
    const effects = this.kernel.step(event);
    // As the daemon does.
    const wasCycle = event.type === 'tick' ? event.timeNs >= dueNs : this.kernel.nextCycleNs !== dueNs;
    if (wasCycle || event.type === 'order') this.#keepMemory();
    onStep?.(event, effects);
    for (const effect of effects) {
      if (effect.type === 'record') {
        onRecord?.(effect.record);
        continue;
      }
      onSend?.(effect.link, effect.bytes);
      if (effect.link !== AUTOPILOT_LINK.id) continue;
      this.uplink.send(effect.bytes, event.type === 'frame' && !effect.own ? event.link : 'guard');
      this.#deliver();
    }
    return effects;
  }

  #deliver(): void {
    for (let parcel; (parcel = this.uplink.take());) {
      this.#options.vehicle.receive(parcel.bytes);
      this.#options.onDelivered?.(parcel);
    }
  }
}
