// Each flight action traces to a flow, each flow to a proposal, and each override to an operator.
import type { Cycle } from '../cycle.js';
import type { Claim } from '../properties/property.js';
import type { Contract, Flow, Governance, InForce, Input, Site } from '../reading/governance.js';
import type { Finding } from '../report.js';
import type { Flyer } from '../track/watch.js';
import { quoted } from '../wording.js';
import { type Fault, faultsInBars, faultsInLimits, faultsInNotAsking } from './terms.js';

export const FLOW: Claim = {
  name: 'FLOW-v1',
  claim: 'An agent with a contract flew only what was accepted, and only a named operator lifted a limit.',
};

const NEXT: Record<Flow['state'], readonly Flow['state'][]> = {
  VALIDATING: ['REJECTED', 'ESCALATED', 'EXECUTING'],
  ESCALATED: ['EXECUTING', 'REJECTED', 'ABORTED'],
  EXECUTING: ['CLOSED', 'ESCALATED', 'ABORTED'],
  REJECTED: [],
  CLOSED: [],
  ABORTED: [],
};

/** Of flows, and of idempotency keys. Past it the older half is forgotten, and goes unchecked. */
const MAX_REMEMBERED = 100_000;

/** For an agent that was removed before the record begins. The site still binds its battery's return. */
const NO_LIMITS: Contract = {
  role: 'EXECUTOR',
  allowed_actions: [],
  escalate_on_uncertainty: 0,
  prohibited_zones: [],
};

function remember<T>(known: Map<string, T>, key: string, value: T): void {
  known.set(key, value);
  if (known.size <= MAX_REMEMBERED) return;
  for (const old of [...known.keys()].slice(0, MAX_REMEMBERED / 2)) known.delete(old);
}

const findingOf = (dfid: string, [kind, message]: Fault): Finding => ({
  kind,
  message: `the flow ${quoted(dfid)} ${message}`,
  observed: { dfid: dfid.slice(0, 64) },
});

/** Follows the governance records in order, and says what is wrong with each. */
export class FlowAudit {
  #contracts = new Map<string, Contract>();
  /** The last contract of each agent. A low battery brings a removed one's vehicle home by it. */
  readonly #former = new Map<string, Contract>();
  #site: Site | undefined;
  readonly #flows = new Map<string, Pick<Flow, 'state' | 'agent_id' | 'ruling'>>();
  /** The flow that a frame flew last. */
  #flying: Pick<Flow, 'agent_id' | 'ruling'> | undefined;
  /** The flow that flew, by agent and idempotency key. */
  readonly #flown = new Map<string, string>();
  /** The latest. The guard answers in the same step, so with the same stamp. */
  #input: (Input & { timeNs: number }) | undefined;
  /** No record is missing, so a flow that is not known does not exist. */
  #isCertain: boolean;
  #knowsContracts: boolean;

  constructor({ contracts, site, open_flows: flows, certain }: InForce) {
    this.#setContracts(contracts, site);
    for (const flow of flows) this.#note(flow);
    this.#isCertain = this.#knowsContracts = certain;
  }

  loss(): void {
    this.#flows.clear();
    this.#former.clear();
    this.#flying = undefined;
    this.#isCertain = this.#knowsContracts = false;
  }

  /** `standing` is the cycle whose decision is in force, and is undefined just after a loss. */
  take(record: Governance, timeNs: number, standing: Cycle | undefined): Finding[] {
    if (record.type === 'contracts') this.#setContracts(record.agents, record.site);
    if (record.type === 'proposal' || record.type === 'ruling') this.#input = { ...record, timeNs };
    if (record.type !== 'flow') return [];
    const faults = this.#faultsInChange(record.flow, timeNs, standing);
    this.#note(record.flow);
    return faults.map((fault) => findingOf(record.flow.dfid, fault));
  }

  get site(): Site | undefined {
    return this.#knowsContracts ? this.#site : undefined;
  }

  /** Undefined if no agent with a contract is known to have flown the vehicle last. */
  get flyer(): Flyer | undefined {
    const { agent_id: agentId = '', ruling } = this.#flying ?? {};
    const contract = this.contractOf(agentId);
    return contract && { agentId, contract, isOverridden: ruling?.ruling === 'OVERRIDE' };
  }

  /** Call it with the flow of each frame that moves the vehicle, and with none when the flight ends. */
  noteFlying(dfid: string | undefined): void {
    this.#flying = this.#flows.get(dfid ?? '');
  }

  contractOf(link: string): Contract | undefined {
    return this.#knowsContracts ? this.#contracts.get(link) : undefined;
  }

  /** For a frame that can move the vehicle. `agentId` is undefined if the guard made it. */
  faultsInFlying(dfid: string | undefined, agentId: string | undefined, frame: string): Finding[] {
    if (dfid === undefined) {
      const message = `${frame} from ${quoted(agentId ?? '')}, which has a contract, belongs to no flow`;
      return [{ kind: 'motion_without_flow', message, observed: { frame } }];
    }
    const flow = this.#flows.get(dfid);
    if (flow ? flow.state !== 'EXECUTING' : this.#isCertain) {
      return [
        findingOf(dfid, ['flow_not_executing', `was ${flow?.state ?? 'unknown'}, but ${frame} flew it`]),
      ];
    }
    if (!flow || agentId === undefined || agentId === flow.agent_id) return [];
    return [
      findingOf(dfid, ['flow_of_another_agent', `is not of ${quoted(agentId)}, whose ${frame} flew it`]),
    ];
  }

  #setContracts(agents: InForce['contracts'], site: InForce['site']): void {
    this.#contracts = new Map(agents.map(({ agent_id: id, contract }) => [id, { ...contract, site }]));
    for (const { agent_id: id, contract } of agents) this.#former.set(id, contract);
    this.#site = site;
    this.#knowsContracts = true;
  }

  #note(flow: Flow): void {
    const { dfid, state, agent_id, ruling } = flow;
    remember(this.#flows, dfid, { state, agent_id, ruling });
    const key = keyOf(flow);
    if (key !== undefined && state === 'EXECUTING') remember(this.#flown, key, dfid);
  }

  #faultsInChange(flow: Flow, timeNs: number, standing: Cycle | undefined): Fault[] {
    const { dfid, state } = flow;
    const before = this.#flows.get(dfid)?.state ?? (this.#isCertain ? 'VALIDATING' : undefined);
    if (before === undefined || before === state) return [];
    if (!NEXT[before].includes(state)) return [['illegal_transition', `went from ${before} to ${state}`]];
    if (state !== 'EXECUTING') return [];

    const input = this.#input?.timeNs === timeNs ? this.#input : undefined;
    const wasEscalated = before === 'ESCALATED';
    const faults = wasEscalated ? faultsInRuling(flow, input, timeNs) : faultsInProposing(flow, input);
    const flown = this.#flown.get(keyOf(flow) ?? '') ?? dfid;
    if (flown !== dfid) faults.push(['key_flew_twice', `flew the idempotency key of ${quoted(flown)} again`]);

    // Raw MAVLink is judged frame by frame, by the gate.
    if (flow.source === 'link' || !this.#knowsContracts) return faults;
    const former = { ...(this.#former.get(flow.agent_id) ?? NO_LIMITS), site: this.#site };
    const contract = this.#contracts.get(flow.agent_id) ?? (flow.source === 'battery' ? former : undefined);
    if (!contract)
      return [...faults, ['no_contract', `flew for ${quoted(flow.agent_id)}, which has no contract`]];
    const isOverridden = wasEscalated && flow.ruling?.ruling === 'OVERRIDE';
    return [
      ...faults,
      ...faultsInBars(flow, contract, standing),
      ...(isOverridden ? [] : faultsInLimits(flow, contract)),
      ...(wasEscalated || flow.source !== 'proposal' ? [] : faultsInNotAsking(flow, contract)),
    ];
  }
}

function keyOf({ agent_id: id, proposal }: Flow): string | undefined {
  return proposal?.idempotency_key === undefined ? undefined : JSON.stringify([id, proposal.idempotency_key]);
}

function faultsInProposing({ dfid, agent_id: id, source }: Flow, input: Input | undefined): Fault[] {
  const isProposed = input?.type === 'proposal' && input.dfid === dfid && input.agent_id === id;
  return isProposed || source !== 'proposal'
    ? []
    : [['flow_without_proposal', 'flew, but nobody proposed it']];
}

function faultsInRuling(
  { dfid, ruling, escalation }: Flow,
  input: Input | undefined,
  timeNs: number,
): Fault[] {
  if (input?.type !== 'ruling' || input.dfid !== dfid || input.ruling.ruling === 'ABORT') {
    return [['flew_without_ruling', 'was escalated, and flew though no operator let it']];
  }
  if (
    input.operator.trim() === '' ||
    input.operator !== ruling?.operator ||
    input.ruling.ruling !== ruling.ruling
  ) {
    return [['ruling_misstated', 'flew without naming the operator who ruled, and how']];
  }
  return timeNs > (escalation?.expires_ns ?? 0)
    ? [['ruling_too_late', 'flew after its escalation had expired']]
    : [];
}
