import type { ApiStatus, BaseMap, TrackPage } from '../../../schema/api.js';
import type { RegisteredAgent } from '../../../schema/contract.js';
import type { Site } from '../../../schema/site.js';
import { type Api, messageOf, refusesToken } from './api.js';
import { Escalations } from './escalations.js';
import { OrderLines } from './order-lines.js';

const PAUSE_MS = 250;
/** For all but the status. */
const SLOW_PAUSE_MS = 500;
const STALE_MS = 2000;

const versions = (pairs: string[][]) => JSON.stringify(pairs.sort());
const now = () => ({ steady: performance.now(), wall: Date.now() });

/** What the console knows of the guard. It asks again only once it has an answer, so nothing queues for it. */
export class Watch {
  readonly api: Api;
  status: ApiStatus | undefined;
  /** Why the last request for the status failed. */
  problem = '';
  agents: readonly RegisteredAgent[] = [];
  site: Site | undefined;
  /** The last that was known. */
  origin: ApiStatus['origin'] = null;
  track: TrackPage['points'] = [];
  baseMap: BaseMap | undefined;
  readonly escalations = new Escalations(() => this.#onChange?.());
  readonly orders = new OrderLines(() => this.#onChange?.());
  #onChange: (() => void) | undefined;
  #heardMs = now();
  #trackEdition = '';
  /** The guard may have restarted with other settings. */
  #isNewRun = true;

  constructor(api: Api) {
    this.api = api;
  }

  /** The age of `status`, once it is too old to act on. */
  get staleS(): number | undefined {
    // The steady clock stops while a phone sleeps, and the wall clock can be set back.
    const ageMs = Math.max(performance.now() - this.#heardMs.steady, Date.now() - this.#heardMs.wall);
    return ageMs > STALE_MS || this.status?.stopped ? ageMs / 1000 : undefined;
  }

  /** Until `stop`. It rejects only if the token is refused. */
  async run(onChange: () => void): Promise<void> {
    this.#onChange = onChange;
    const ageing = setInterval(onChange, STALE_MS / 4);
    try {
      // Apart, so that a long track on a slow network never makes the status old.
      await Promise.all([
        this.#repeat(PAUSE_MS, () => this.#pollStatus()),
        this.#repeat(SLOW_PAUSE_MS, () => this.#pollTheRest()),
      ]);
    } finally {
      clearInterval(ageing);
    }
  }

  stop(): void {
    this.#onChange = undefined;
  }

  async #repeat(pauseMs: number, poll: () => Promise<void>): Promise<void> {
    while (this.#onChange) {
      await poll().catch((error: unknown) => {
        if (refusesToken(error)) throw error;
        this.problem = messageOf(error);
      });
      await new Promise((resolve) => setTimeout(resolve, this.status ? pauseMs : PAUSE_MS / 2));
    }
  }

  async #pollStatus(): Promise<void> {
    // From the asking: an answer that took long is old when it comes.
    const askedMs = now();
    const status = await this.api.call('status', { query: { following: 'true' } });
    const last = this.status;
    if (status.run_id !== last?.run_id) {
      this.#isNewRun = true;
      this.orders.beginRun(status);
    }
    [this.status, this.#heardMs, this.origin] = [status, askedMs, status.origin ?? this.origin];
    for (const order of status.orders) this.orders.note(order);
    this.escalations.noteAll(status.open_flows);
    this.#onChange?.();
  }

  async #pollTheRest(): Promise<void> {
    const { api, status } = this;
    if (!status || this.staleS !== undefined) return;
    const isNewRun = this.#isNewRun;
    if (isNewRun || this.baseMap?.problem) this.baseMap = await api.call('map');
    const inForce = versions(status.agents.map((agent) => [agent.agent_id, agent.contract_version]));
    if (isNewRun || inForce !== versions(this.agents.map((agent) => [agent.agent_id, agent.version])))
      this.agents = await api.call('agents');
    if (isNewRun || status.site_version !== (this.site?.version ?? null))
      this.site = (await api.call('site')).site ?? undefined;
    if (isNewRun) this.#isNewRun = false;

    const query = { edition: this.#trackEdition, have: String(this.track.length) };
    const { edition, from, points } = await api.call('track', { query });
    if (from !== this.track.length || points.length > 0)
      this.track = [...this.track.slice(0, from), ...points];
    this.#trackEdition = edition;
    await this.escalations.learnEndings(api, status);
  }
}
