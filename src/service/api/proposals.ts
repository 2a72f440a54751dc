import { randomUUID } from 'node:crypto';
import type { Claim } from '../ledger/idempotency.js';
import type { Holder } from '../ledger/tokens.js';
import type { Proposal } from '../../schema/action.js';
import type { ApiFlow } from '../../schema/api.js';
import { BusyError } from '../../runtime/threads/peer.js';
import { ApiError } from './error.js';
import type { FlowBoard } from './flow-board.js';
import type { GuardClient } from './guard-client.js';
import type { LedgerClient } from './ledger-client.js';
import { UNKNOWN_SITUATION } from './withheld.js';

/** To refuse these because a disk has failed is worse than to fly one twice. */
const SAFE_TO_REPEAT: readonly Proposal['action']['type'][] = ['stop', 'land', 'rtl'];

export const notRegistered = ({ name }: Holder) =>
  new ApiError('forbidden', `the agent ${name} has no contract; ask an operator to register one`);

/** Takes proposals to the kernel. A key is on the disk before the kernel sees its proposal. */
export class Proposals {
  readonly #guard: GuardClient;
  readonly #ledger: LedgerClient;
  readonly #board: FlowBoard;
  /** By agent and key, so that a second post waits for the first one's verdict. */
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor({ guard, ledger, board }: { guard: GuardClient; ledger: LedgerClient; board: FlowBoard }) {
    this.#guard = guard;
    this.#ledger = ledger;
    this.#board = board;
  }

  async propose(agent: Holder, proposal: Proposal): Promise<ApiFlow> {
    const key = proposal.idempotency_key;
    if (key === undefined) return this.#judge(agent, randomUUID(), proposal);
    const name = `${agent.name} ${key}`;
    for (let first; (first = this.#underWay.get(name));) await first;
    const flow = this.#proposeOnce(agent, key, proposal).finally(() => this.#underWay.delete(name));
    this.#underWay.set(
      name,
      flow.catch(() => undefined),
    );
    return flow;
  }

  async #proposeOnce(agent: Holder, key: string, proposal: Proposal): Promise<ApiFlow> {
    // Asked first, because it knows this run's keys whatever has become of the ledger.
    const recent = this.#board.of(agent.name).find((flow) => flow.proposal?.idempotency_key === key);
    if (recent && JSON.stringify(recent.proposal) === JSON.stringify(proposal)) return recent;

    const dfid = randomUUID();
    let claim: Claim;
    try {
      claim = await this.#ledger.call(agent, 'claimKey', key, unjudgedFlow(dfid, agent, proposal));
    } catch (error) {
      if (SAFE_TO_REPEAT.includes(proposal.action.type)) return this.#judge(agent, dfid, proposal);
      this.#ledger.releaseKey(agent.name, dfid);
      throw error;
    }
    if (claim.dfid !== dfid) return this.#earlierFlow(agent, claim);
    try {
      return await this.#judge(agent, dfid, proposal);
    } catch (error) {
      // After any other error the kernel may have acted, so the key stays spent.
      if (error instanceof BusyError || error instanceof ApiError) this.#ledger.releaseKey(agent.name, dfid);
      throw error;
    }
  }

  async #earlierFlow(agent: Holder, { dfid, isSameBody }: Claim): Promise<ApiFlow> {
    const conflict = (why: string) =>
      new ApiError(
        'idempotency_conflict',
        `this idempotency_key belongs to the flow ${dfid}, ${why}; nothing was flown: give a new proposal a new key`,
      );
    if (!isSameBody) throw conflict('whose proposal was different');
    const flow = this.#board.get(dfid) ?? (await this.#ledger.call(agent, 'findFlow', dfid));
    if (!flow) throw conflict('which ended long ago');
    return flow;
  }

  async #judge(agent: Holder, dfid: string, proposal: Proposal): Promise<ApiFlow> {
    const flow = await this.#guard.call(agent, 'judge', {
      type: 'proposal',
      dfid,
      agent_id: agent.name,
      proposal,
    });
    if (!flow) throw notRegistered(agent);
    if (typeof flow === 'string') throw new ApiError('busy', flow, { 'Retry-After': '1' });
    return flow;
  }
}

/** What the ledger holds until the kernel has answered, and what a crash in between leaves to be aborted. */
function unjudgedFlow(dfid: string, agent: Holder, proposal: Proposal): ApiFlow {
  return {
    dfid,
    state: 'VALIDATING',
    reasons: [],
    agent_id: agent.name,
    contract_version: '',
    source: 'proposal',
    proposal,
    action: proposal.action,
    path: [],
    usage: {},
    frozen_context: UNKNOWN_SITUATION,
    escalation: null,
    ruling: null,
    rulings: [],
    receipt: null,
    opened_ns: 0,
    changed_ns: 0,
    opened_at: new Date().toISOString(),
  };
}
