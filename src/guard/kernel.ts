import { wouldStartDrift } from '../drift/detector.js';
import { parseFrame } from '../mavlink/frame.js';
import type { Config } from '../schema/config.js';
import type { Effect, KernelEvent, LinkName, LinkRole } from '../schema/events.js';
import { runCycle } from './cycle.js';
import { fromAgent } from './from-agent.js';
import { fromAutopilot } from './from-autopilot.js';
import { fromOperator } from './from-operator.js';
import { readSnapshot, writeSnapshot } from './snapshot.js';
import { type GuardState, initialState } from './state.js';
import type { Step } from './step.js';
import { linkState } from './wire.js';

/**
 * The whole guard, with no clock, socket, file or random source: the same events give the same effects.
 *
 * @example
 * const kernel = new Kernel(config, links);
 * for (const effect of kernel.step({ type: 'tick', timeNs })) perform(effect);
 */
export class Kernel {
  readonly #config: Config;
  readonly #links: Step['links'];
  readonly #roles: ReadonlyMap<string, LinkRole>;
  readonly #periodNs: number;
  readonly #state: GuardState;

  /** With a `snapshot`, it goes on from where the kernel that made it was. */
  constructor(config: Config, links: readonly LinkName[], snapshot?: string) {
    const idsOf = (role: LinkRole) => links.filter((link) => link.role === role).map(({ id }) => id);
    this.#config = config;
    this.#links = { autopilot: idsOf('autopilot'), agent: idsOf('agent'), operator: idsOf('operator') };
    this.#roles = new Map(links.map(({ id, role }) => [id, role]));
    this.#periodNs = Math.round(1e9 / config.cycle_hz);
    this.#state = snapshot === undefined ? initialState() : readSnapshot(snapshot);
  }

  /** When the next tick is wanted. Any step may move it. */
  get nextCycleNs(): number {
    return this.#state.nextCycleNs;
  }

  get armed(): boolean {
    return this.#state.vehicle?.armed ?? false;
  }

  snapshot(): string {
    return writeSnapshot(this.#state);
  }

  step(event: KernelEvent): Effect[] {
    const { timeNs } = event;
    const state = this.#state;
    const step: Step = {
      config: this.#config,
      links: this.#links,
      state,
      timeNs,
      nowS: timeNs / 1e9,
      effects: [],
    };
    if (event.type === 'frame') this.#receive(step, event.link, event.bytes);
    else if (timeNs >= state.nextCycleNs) this.#cycle(step, 'tick');
    return step.effects;
  }

  #receive(step: Step, link: string, bytes: Uint8Array): void {
    const role = this.#roles.get(link);
    if (!role) throw new Error(`a frame came from ${link}, which is not a link`);
    const frame = parseFrame(bytes);
    if (role !== 'autopilot') {
      linkState(step, link).version = frame.version;
      (role === 'agent' ? fromAgent : fromOperator)(step, link, frame);
      return;
    }
    fromAutopilot(step, link, frame);
    const { detector, lastCycleNs, nextCycleNs } = this.#state;
    const isPending = step.timeNs > lastCycleNs && step.timeNs >= nextCycleNs - this.#periodNs;
    if (isPending && wouldStartDrift(detector, this.#config.baud)) this.#cycle(step, 'frame');
  }

  /** An early cycle uses up the pending slot, and slots missed in a stall are not made up. */
  #cycle(step: Step, trigger: 'tick' | 'frame'): void {
    const state = this.#state;
    const missed = Math.max(0, Math.floor((step.timeNs - state.nextCycleNs) / this.#periodNs));
    state.nextCycleNs += (missed + 1) * this.#periodNs;
    state.lastCycleNs = step.timeNs;
    runCycle(step, trigger);
  }
}
