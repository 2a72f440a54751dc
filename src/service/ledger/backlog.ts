import { errorText } from '../../record/error-text.js';
import type { ApiFlow } from '../../schema/api.js';
import { isOpen } from '../../schema/readings.js';
import type { Database } from './database.js';
import { saveFlow } from './flows.js';
import { saveStanding, type StandingInForce } from './registry.js';

/** Past this, the flow that has waited longest is given up. The flight record has it. */
const MAX_FLOWS = 500;
const RETRY_MS = 2000;

/** What the guard has said and the disk doesn't have yet. It is written together, and tried until it is. */
export class Backlog {
  readonly #database: Database;
  readonly #onOutcome: (problem: string | null) => void;
  readonly #onEndsSaved: (dfids: string[]) => void;
  readonly #flows = new Map<string, ApiFlow>();
  readonly #standings = new Map<string, StandingInForce>();
  #retry: NodeJS.Timeout | undefined;

  constructor(
    database: Database,
    onOutcome: (problem: string | null) => void,
    onEndsSaved: (dfids: string[]) => void,
  ) {
    this.#database = database;
    this.#onOutcome = onOutcome;
    this.#onEndsSaved = onEndsSaved;
  }

  addFlow(flow: ApiFlow): void {
    this.#flows.set(flow.dfid, flow);
    const [oldest] = this.#flows.keys();
    if (oldest !== undefined && this.#flows.size > MAX_FLOWS) this.#flows.delete(oldest);
    this.#writeSoon();
  }

  addStandings(standings: StandingInForce[]): void {
    for (const standing of standings) this.#standings.set(standing.agent_id, standing);
    this.#writeSoon();
  }

  flow(dfid: string): ApiFlow | undefined {
    return this.#flows.get(dfid);
  }

  /** Does nothing for a while after a write has failed. */
  write(): void {
    if (this.#retry || this.#flows.size + this.#standings.size === 0) return;
    try {
      this.#database.transaction(() => {
        for (const flow of this.#flows.values()) saveFlow(this.#database, flow);
        for (const standing of this.#standings.values()) saveStanding(this.#database, standing);
      });
    } catch (error) {
      this.#retry = setTimeout(() => this.writeNow(), RETRY_MS).unref();
      this.#onOutcome(
        `cannot write the ledger: ${errorText(error)}; new flows and suspensions may not outlast a restart`,
      );
      return;
    }
    const ended = [...this.#flows.values()].flatMap((flow) => (isOpen(flow) ? [] : flow.dfid));
    if (ended.length > 0) this.#onEndsSaved(ended);
    this.#flows.clear();
    this.#standings.clear();
    this.#onOutcome(null);
  }

  writeNow(): void {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.write();
  }

  #writeSoon(): void {
    if (this.#flows.size >= MAX_FLOWS) this.write();
    else setImmediate(() => this.write());
  }
}
