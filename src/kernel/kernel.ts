import { wouldStartDrift } from './detection/detector.js';
import { parseFrame } from './mavlink/frame.js';
import type { Ruling } from '../schema/action.js';
import type { Config } from '../schema/config.js';
import type { Effect, KernelEvent, LinkName, LinkRole } from '../schema/events.js';
import type { Forecast, Progress } from '../schema/flow.js';
import type { Memory } from '../schema/host.js';
import type { Profile } from '../schema/profile.js';
import type { AgentContext, GuardStatus, TrackFix } from '../schema/views.js';
import { runCycle } from './cycle.js';
import { govern } from './flows/inputs.js';
import { dryRun } from './flows/rulings.js';
import { hear } from './flows/silence.js';
import { contextFor, statusOf } from './flows/views.js';
import { fromAgent } from './input/from-agent.js';
import { fromAutopilot } from './input/from-autopilot.js';
import { fromOperator } from './input/from-operator.js';
import { takeHostEvent } from './input/host.js';
import { observe } from './observer.js';
import { memoryOf } from './control/restart.js';
import { isKilled, isSettled } from './supervisor/view.js';
import { readSnapshot, writeSnapshot } from './snapshot.js';
import { type GuardState, initialState } from './state.js';
import { spotOf } from './status/observed.js';
import { flightOf, type Setting, type Step, stepAt } from './step.js';
import { linkState, mayCommand } from './output/wire.js';

const RECEIVERS = { autopilot: fromAutopilot, agent: fromAgent, operator: fromOperator };

export interface KernelOptions {
  /** Sigmas fitted to this vehicle. */
  profile?: Profile;
  /** Goes on from where the kernel that made it was. */
  snapshot?: string;
  /** Judges a recorded flight, and commands nothing. */
  analysis?: boolean;
}

/**
 * The whole guard, with no clock, socket, file or random source: the same events give the same effects.
 *
 * @example
 * const kernel = new Kernel(config, links);
 * for (const effect of kernel.step({ type: 'tick', timeNs })) perform(effect);
 */
export class Kernel {
  readonly #setting: Setting;
  readonly #roles: ReadonlyMap<string, LinkRole>;
  readonly #periodNs: number;
  readonly #state: GuardState;

  constructor(config: Config, links: readonly LinkName[], options: KernelOptions = {}) {
    const { profile, snapshot, analysis = false } = options;
    const idsOf = (role: LinkRole) => links.filter((link) => link.role === role).map(({ id }) => id);
    const byRole = { autopilot: idsOf('autopilot'), agent: idsOf('agent'), operator: idsOf('operator') };
    this.#roles = new Map(links.map(({ id, role }) => [id, role]));
    this.#periodNs = Math.round(1e9 / config.cycle_hz);
    this.#state = snapshot === undefined ? initialState() : readSnapshot(snapshot);
    this.#setting = { config, links: byRole, profile, analysis, state: this.#state };
  }

  /** When the next tick is wanted. Any step may move it. */
  get nextCycleNs(): number {
    return this.#state.nextCycleNs;
  }

  get armed(): boolean {
    return this.#state.vehicle?.armed ?? false;
  }

  get killed(): boolean {
    return isKilled(this.#state.supervisor);
  }

  /** Where the vehicle was last placed. */
  get trackFix(): TrackFix | undefined {
    const { fix } = this.#state.status;
    return fix && { ...spotOf(fix), trusted: fix.isTrusted, atS: fix.atS };
  }

  /** How late the newest telemetry came, by the autopilot's clock against ours. */
  get telemetryDelayS(): number {
    const { vehicle } = this.#state;
    return vehicle?.clockRuns ? vehicle.clock.delayS : 0;
  }

  /** What a restart should know. Undefined while this run knows no better than the last one did. */
  memory(): Memory | undefined {
    return memoryOf(this.#state, this.nextCycleNs / 1e9);
  }

  /** Once it has been told to stop: whether the vehicle is left in a mode that needs no guard. */
  isSettled(timeNs: number): boolean {
    const flight = flightOf(stepAt(this.#setting, timeNs));
    return !flight || !mayCommand(flight) || isSettled(flight);
  }

  snapshot(): string {
    return writeSnapshot(this.#state);
  }

  /** Undefined if no such agent is registered. */
  context(agentId: string, timeNs: number): AgentContext | undefined {
    return contextFor(stepAt(this.#setting, timeNs), agentId);
  }

  status(timeNs: number): GuardStatus {
    return statusOf(stepAt(this.#setting, timeNs));
  }

  /** Undefined unless the flow is open and has a path. */
  progress(dfid: string): Progress | undefined {
    return this.#state.flowTable.open.find(({ flow }) => flow.dfid === dfid)?.flow.progress;
  }

  /** What would come of a ruling now. Undefined if the flow waits for none. */
  dryRun(dfid: string, ruling: Ruling, timeNs: number): Forecast | undefined {
    return dryRun(stepAt(this.#setting, timeNs), dfid, ruling);
  }

  /**
   * @param onCleared Called in the middle of the step, once it is certain that the first effects will send the
   * event's own frame to the autopilot. A host may do so there and then, in place of those effects.
   */
  step(event: KernelEvent, onCleared?: () => void): Effect[] {
    const { timeNs } = event;
    const state = this.#state;
    const step = stepAt(this.#setting, timeNs, onCleared);
    if (event.type === 'tick') {
      if (timeNs >= state.nextCycleNs) this.#cycle(step, 'tick');
      return step.effects;
    }
    if (event.type === 'frame') this.#receive(step, event.link, event.bytes);
    else if (event.type === 'boot' || event.type === 'sample' || event.type === 'gap') observe(step, event);
    else if (event.type === 'host') takeHostEvent(step, event.news);
    else govern(step, event);
    const isPending = timeNs > state.lastCycleNs && timeNs >= state.nextCycleNs - this.#periodNs;
    if (isPending && wouldStartDrift(state.detector, step.config.baud)) this.#cycle(step, 'frame');
    return step.effects;
  }

  #receive(step: Step, link: string, bytes: Uint8Array): void {
    const role = this.#roles.get(link);
    if (!role) throw new Error(`a frame came from ${link}, which is not a link`);
    const frame = parseFrame(bytes);
    if (role !== 'autopilot') linkState(step, link).version = frame.version;
    if (role === 'agent') hear(step, link);
    RECEIVERS[role](step, link, frame);
  }

  /** An early cycle uses up the pending slot, and slots missed in a stall are not made up. */
  #cycle(step: Step, trigger: 'tick' | 'frame'): void {
    const state = this.#state;
    if (state.failed) return;
    const missed = Math.max(0, Math.floor((step.timeNs - state.nextCycleNs) / this.#periodNs));
    state.nextCycleNs += (missed + 1) * this.#periodNs;
    state.lastCycleNs = step.timeNs;
    runCycle(step, trigger);
  }
}
