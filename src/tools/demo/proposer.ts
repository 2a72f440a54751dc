import { actionWords } from '../../wording/flow-words.js';
import type { Proposal } from '../../schema/action.js';
import type { Flow } from '../../schema/flow.js';
import { isOpen } from '../../schema/readings.js';
import { type Errand, MISSION_HASH } from './mission.js';
import type { Actor } from './timeline.js';

/** Each `yield` waits for the agent's next period. */
export type Script = Generator<void, void, void>;

type Tell = (actor: Actor, text: string, important?: boolean) => void;

const CONFIDENCE = 0.9;

/** With plain spaces, which a terminal can search for. */
const inWords = (action: Flow['action']) => actionWords(action).replaceAll('\u00A0', ' ');

/** Makes the agent's proposals, one at a time, and tells what becomes of each. */
export class Proposer {
  /** Where a person can rule, if anywhere. */
  consoleUrl: string | undefined;
  readonly #tell: Tell;
  #unsent: Proposal | undefined;
  #flow: Flow | undefined;

  constructor(tell: Tell) {
    this.#tell = tell;
  }

  /** Of the last proposal, once the guard has judged it. */
  get flow(): Flow | undefined {
    return this.#flow;
  }

  /** Ends when the flow has, however it ended. */
  *propose(errand: Errand): Script {
    this.#tell('agent', `proposes to ${inWords(errand.action)}`);
    this.#unsent = { ...errand, mission_context_hash: MISSION_HASH, confidence: CONFIDENCE };
    this.#flow = undefined;
    while (!this.flow || isOpen(this.flow)) yield;
  }

  takeProposal(): Proposal | undefined {
    const proposal = this.#unsent;
    this.#unsent = undefined;
    return proposal;
  }

  noteFlow(flow: Flow): void {
    if (flow.source !== 'proposal') return;
    const { state, ruling, reasons, receipt } = flow;
    if (ruling && this.#flow?.state === 'ESCALATED') {
      const instead = ruling.ruling === 'MODIFY' ? `: ${inWords(flow.action)}` : '';
      this.#tell('human', `${ruling.operator} rules ${ruling.ruling}${instead}`, true);
    }
    this.#flow = flow;

    if (state === 'EXECUTING') {
      this.#tell('guard', `${ruling ? 'the just-in-time check passes' : 'accepted'}, and the guard flies it`);
    } else if (state === 'CLOSED') {
      this.#tell('guard', `done, by telemetry, in ${receipt?.duration_s.toFixed(1) ?? '?'} s`);
    }
    for (const { message } of reasons) this.#tell('guard', `${state.toLowerCase()}, ${message}`, true);
    if (state === 'ESCALATED' && this.consoleUrl) {
      this.#tell('guard', `hovers until you rule at ${this.consoleUrl}`, true);
    }
  }
}
