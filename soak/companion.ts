// What the daemon is on a real vehicle: the kernel, its record, and a ledger that outlasts a restart.
import { Kernel } from '../src/kernel/kernel.js';
import { FlightLog } from '../src/record/flight-log.js';
import type { Config } from '../src/schema/config.js';
import type { RegisteredAgent } from '../src/schema/contract.js';
import type { Effect, KernelEvent, LinkName } from '../src/schema/events.js';
import type { HostEvent, Memory } from '../src/schema/host.js';
import type { GovernanceInput } from '../src/schema/records.js';
import { SURVEY } from './contracts.js';

export const LINKS = [
  { id: 'autopilot', role: 'autopilot' },
  { id: SURVEY, role: 'agent' },
  { id: 'unbound', role: 'agent' },
  { id: 'operator', role: 'operator' },
] as const satisfies LinkName[];
export type LinkId = (typeof LINKS)[number]['id'];

export type Input =
  | { type: 'host'; news: HostEvent }
  | GovernanceInput
  | { type: 'frame'; link: LinkId; bytes: Uint8Array }
  | { type: 'tick' };

interface Run {
  kernel: Kernel;
  log: FlightLog;
  startS: number;
  lastNs: number;
}

export class Companion {
  /** The ledger's. */
  agents: RegisteredAgent[];
  /** Every file of the record, in order. */
  readonly paths: string[] = [];
  readonly #config: Config;
  #run: Run | undefined;
  #runs = 0;
  #memory: { memory: Memory; atS: number } | undefined;

  constructor(config: Config, agents: RegisteredAgent[]) {
    this.#config = config;
    this.agents = agents;
  }

  /** Undefined while the guard is down. */
  get kernel(): Kernel | undefined {
    return this.#run?.kernel;
  }

  get nowNs(): number {
    return this.#run?.lastNs ?? 0;
  }

  get registry(): GovernanceInput {
    return { type: 'registry', run_id: `run${this.#runs}`, agents: structuredClone(this.agents) };
  }

  /** Resolves to what the daemon tells a kernel first. */
  async start(nowS: number): Promise<Input[]> {
    const config = this.#config;
    const kernel = new Kernel(config, LINKS);
    const log = await FlightLog.open({
      directory: config.log_dir,
      config,
      links: LINKS,
      snapshot: kernel.snapshot(),
      onProblem(message) {
        throw new Error(message);
      },
    });
    this.#run = { kernel, log, startS: nowS, lastNs: -1 };
    this.#runs++;
    this.paths.push(log.path);
    if (!this.#memory) return [this.registry];
    const { memory, atS } = this.#memory;
    return [{ type: 'host', news: { kind: 'restarted', memory, age_s: nowS - atS } }, this.registry];
  }

  stop(): void {
    void this.#run?.log.close();
    this.#run = undefined;
  }

  rotate(): void {
    if (!this.#run) return;
    this.#run.log.startFile(this.#run.kernel.snapshot());
    this.paths.push(this.#run.log.path);
  }

  step(input: Input, nowS: number): Effect[] {
    const run = this.#run;
    if (!run) return [];
    const timeNs = Math.max(run.lastNs + 1, Math.round((nowS - run.startS) * 1e9));
    if (input.type === 'tick' && timeNs < run.kernel.nextCycleNs) return [];
    run.lastNs = timeNs;
    const event: KernelEvent = Object.assign(input, { timeNs });
    const effects = run.kernel.step(event);
    for (const effect of effects) {
      if (effect.type !== 'record') continue;
      const { topic, message } = effect.record;
      run.log.write(effect.record);
      if (topic === '/agents') this.amend(message.agent_id, () => message);
    }
    const memory = input.type === 'tick' && run.kernel.memory();
    if (memory) this.#memory = { memory, atS: nowS };
    return effects;
  }

  amend(id: string, change: (agent: RegisteredAgent) => Partial<RegisteredAgent>): void {
    this.agents = this.agents.map((agent) =>
      agent.agent_id === id ? { ...agent, ...change(agent) } : agent,
    );
  }
}
