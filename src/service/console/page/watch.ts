import type { ApiStatus } from '../../../schema/api.js';
import type { RegisteredAgent } from '../../../schema/contract.js';
import type { Flow, Point } from '../../../schema/flow.js';
import { type Api, ApiFailure, refusesToken } from './api.js';
import { groundDistanceM, positionOf } from './places.js';

const PAUSE_MS = 250;
const STALE_MS = 2000;
const TRACK_STEP_M = 0.5;
/** Beyond these the oldest are dropped. An open flow never is. */
const [MAX_TRACK_POINTS, MAX_ESCALATIONS] = [2000, 20];

const isOpen = ({ state }: Flow) => state === 'ESCALATED' || state === 'EXECUTING';
const versions = (pairs: string[][]) => JSON.stringify(pairs.sort());

/** A status that was sent before a ruling can arrive after the ruling's answer. */
const supersedes = (flow: Flow, known: Flow) =>
  isOpen(known) && (!isOpen(flow) || flow.changed_ns >= known.changed_ns);

/** What the console knows of the guard. It asks again only once it has an answer, so nothing queues for it. */
export class Watch {
  status: ApiStatus;
  agents: readonly RegisteredAgent[] = [];
  /** Where the vehicle has been since the page opened, or since it last armed. */
  track: readonly Point[] = [];
  /** Each flow that has waited for a ruling, as it is now, oldest first. */
  readonly escalations = new Map<string, Flow>();
  onChange: (() => void) | undefined;
  readonly #api: Api;
  #heardMs = { steady: performance.now(), wall: Date.now() };
  #stopped = false;

  constructor(api: Api, status: ApiStatus) {
    this.#api = api;
    this.status = status;
  }

  /** The age of `status`, once it is too old to act on. */
  get staleS(): number | undefined {
    // The steady clock stops while a phone sleeps, and the wall clock can be set back.
    const ageMs = Math.max(performance.now() - this.#heardMs.steady, Date.now() - this.#heardMs.wall);
    return ageMs > STALE_MS ? ageMs / 1000 : undefined;
  }

  /** Until `stop`. It rejects only if the token is refused. */
  async run(): Promise<void> {
    const ageing = setInterval(() => this.onChange?.(), STALE_MS / 4);
    try {
      while (!this.#stopped) {
        await this.#poll().catch((error: unknown) => {
          // Any other failure shows as the age of the status.
          if (refusesToken(error)) throw error;
        });
        await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      }
    } finally {
      clearInterval(ageing);
    }
  }

  stop(): void {
    this.#stopped = true;
  }

  noteFlow(flow: Flow): void {
    const known = this.escalations.get(flow.dfid);
    if (known ? supersedes(flow, known) : flow.state === 'ESCALATED') this.escalations.set(flow.dfid, flow);
    for (const [dfid, each] of this.escalations) {
      if (this.escalations.size > MAX_ESCALATIONS && !isOpen(each)) this.escalations.delete(dfid);
    }
    this.onChange?.();
  }

  async #poll(): Promise<void> {
    // From the asking: an answer that took long is old when it comes.
    const askedMs = { steady: performance.now(), wall: Date.now() };
    const status = await this.#api.call('status');
    this.#extendTrack(status);
    this.status = status;
    this.#heardMs = askedMs;
    for (const flow of status.open_flows) this.noteFlow(flow);
    this.onChange?.();

    const inForce = versions(status.agents.map((agent) => [agent.agent_id, agent.contract_version]));
    if (inForce !== versions(this.agents.map((agent) => [agent.agent_id, agent.version]))) {
      this.agents = await this.#api.call('agents');
    }
    const ended = [...this.escalations.values()].findLast(
      (flow) => isOpen(flow) && !status.open_flows.some(({ dfid }) => dfid === flow.dfid),
    );
    if (ended) await this.#learnEnding(ended.dfid);
  }

  async #learnEnding(dfid: string): Promise<void> {
    try {
      this.noteFlow(await this.#api.call('flow', { id: dfid }));
    } catch (error) {
      // A guard that has restarted with another ledger never heard of it.
      if (!(error instanceof ApiFailure && error.code === 'not_found')) throw error;
      this.escalations.delete(dfid);
    }
  }

  #extendTrack(status: ApiStatus): void {
    if (status.vehicle.armed && !this.status.vehicle.armed) this.track = [];
    const here = positionOf(status);
    const last = this.track.at(-1);
    if (!here || (last && groundDistanceM(last, here) < TRACK_STEP_M)) return;
    this.track = [...this.track.slice(1 - MAX_TRACK_POINTS), here];
  }
}
