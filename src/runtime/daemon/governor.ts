import { randomBytes } from 'node:crypto';
import type { Logger } from 'pino';
import type { ApiForGuard, GuardForApi } from '../../service/api/protocol.js';
import type { Kernel } from '../../kernel/kernel.js';
import type { GuardForLedger, LedgerForGuard } from '../../service/ledger/protocol.js';
import type { Service } from '../../service/protocol.js';
import type { OperatorOrder, OrderResult } from '../../schema/action.js';
import type { ApiFlow } from '../../schema/api.js';
import type { RegisteredAgent } from '../../schema/contract.js';
import type { LinkName } from '../../schema/events.js';
import type { Flow } from '../../schema/flow.js';
import type { Health } from '../../schema/health.js';
import type { LogRecord } from '../../schema/records.js';
import type { Site } from '../../schema/site.js';
import { fencesOf } from '../../schema/readings.js';
import { Peer, type Port } from '../threads/peer.js';
import { within } from '../threads/within.js';
import { HandoverNotes } from './handover-notes.js';
import type { KernelLoop } from './kernel-loop.js';
import type { ServiceProcess } from './service-process.js';
import type { StartUp } from './start-up.js';

const RETRY_MS = 1000;
/** Longer than the ledger waits for a lock. */
const FLUSH_TIMEOUT_MS = 6000;
const TRACK_PERIOD_S = 0.3;
/** A ground station that connects later must hear of a problem too. */
const REMINDER_MS = 30_000;

interface GovernorOptions {
  service: ServiceProcess;
  startUp: StartUp;
  kernel: Kernel;
  loop: KernelLoop;
  logger: Logger;
  health: () => Health;
}

/** Joins the kernel to the ledger and the API. Between its start and its close it waits for neither. */
export class Governor {
  readonly #options: GovernorOptions;
  #ledger: Peer<LedgerForGuard> | undefined;
  #api: Peer<ApiForGuard> | undefined;
  readonly #runId = randomBytes(8).toString('hex');
  readonly #notes = new HandoverNotes(this.#runId);
  /** The date at the kernel's time 0. */
  readonly #startMs: number;
  #registryStamp: string | undefined;
  #registered: RegisteredAgent[] = [];
  #removed: string[] = [];
  #site: Site | undefined;
  #inForce: RegisteredAgent[] = [];
  #placeS = -Infinity;
  #retry: NodeJS.Timeout | undefined;
  readonly #problems = new Map<Service | `${Service} outage`, Health['problems'][number]>();
  /** What the start lacks, as the kernel was last told. Nothing would limit an agent, or nobody could stop it. */
  #bar: string | null = null;
  #unlogged: { links: readonly LinkName[]; withoutContract: readonly string[] } | undefined;
  readonly #reminder = setInterval(() => this.#tellProblems(), REMINDER_MS).unref();

  constructor(options: GovernorOptions) {
    const { service, loop } = options;
    this.#options = options;
    this.#startMs = Date.now() - loop.nowNs / 1e6;
    service.serve({
      handover: () => this.#notes.handover,
      connect: (ports) => this.#connect(ports),
      onOutage: (name, problem) => this.#noteOutage(name, problem),
    });
  }

  /** What the start still lacks, and what is wrong now with the ledger and the API. */
  get problems(): Health['problems'] {
    return [...this.#options.startUp.problems, ...this.#problems.values()];
  }

  /** Call once the services have had their first try, and before any agent is heard. */
  follow(): void {
    const { startUp, loop, logger } = this.#options;
    const update = () => {
      const before = this.#bar;
      this.#bar = startUp.problems[0]?.message ?? null;
      if (this.#bar !== before) loop.tell({ kind: 'start_lacks', problem: this.#bar });
      if (before !== null && this.#bar === null)
        logger.info({ code: 'start_complete' }, 'nothing is missing any more; agents may fly again');
      this.#tellProblems();
      this.#logIfComplete();
    };
    startUp.onChange = update;
    update();
  }

  /** Now, or else when the start lacks nothing. */
  logStartUp(links: readonly LinkName[], withoutContract: readonly string[]): void {
    this.#unlogged = { links, withoutContract };
    this.#logIfComplete();
  }

  #logIfComplete(): void {
    const { logger, service } = this.#options;
    if (!this.#unlogged || this.#bar !== null) return;
    const { links, withoutContract } = this.#unlogged;
    this.#unlogged = undefined;
    for (const { id: link } of links.filter(({ role }) => role === 'agent')) {
      if (this.#registered.some(({ agent_id }) => agent_id === link)) {
        logger.info({ code: 'link_bound', link }, `${link} is bound to its contract`);
      } else if (this.#removed.includes(link)) {
        logger.warn(
          { code: 'no_contract', link },
          `${link} was removed, so it moves nothing; register it again`,
        );
      } else if (this.#registered.length + this.#removed.length === 0 || withoutContract.includes(link)) {
        const terms = this.#site ? 'BAUD and the site' : 'BAUD alone';
        logger.warn({ code: 'no_contract', link }, `${link} has no contract, so it gets ${terms}`);
      } else {
        const ids = this.#registered.map(({ agent_id }) => agent_id).join(', ') || 'none is left';
        logger.warn(
          { code: 'no_contract', link },
          `${link} matches no contract, so it moves nothing; name it after one (${ids}), or list it in agents_without_contract`,
        );
      }
    }
    service.logStartUp();
  }

  #connect(ports: Record<Service, Port>): void {
    this.#ledger = new Peer(ports.ledger, this.#callsFromLedger());
    if (this.#options.service.servesHttp) this.#api = new Peer(ports.api, this.#callsFromApi());
    // The new ledger tells of its own trouble, and may lack a suspension that the last was about to write.
    this.#problems.delete('ledger');
    if (this.#inForce.length > 0) this.#saveStandings();
  }

  #noteOutage(service: Service, message: string | null): void {
    const key = `${service} outage` as const;
    if (message === null) {
      this.#problems.delete(key);
      const name = service === 'api' ? 'API' : service;
      this.#options.logger.info({ code: `${service}_recovered` }, `the ${name} works again`);
    } else if (message !== this.#problems.get(key)?.message) {
      const problem = { code: `${service}_problem`, message };
      this.#problems.set(key, problem);
      this.#options.loop.tell({ kind: 'service', ...problem });
    }
  }

  /** Null once the ledger works again. */
  #noteLedger(problem: string | null): void {
    if (problem !== null) this.#noteProblem('ledger', problem);
    else if (this.#problems.delete('ledger'))
      this.#options.logger.info({ code: 'ledger_recovered' }, 'the ledger works again');
  }

  /** Sees every record of the kernel. */
  onRecord({ topic, message }: LogRecord): void {
    if (topic === '/flows') {
      const flow = this.#dated(message);
      this.#notes.takeFlow(flow);
      this.#ledger?.tell('saveFlow', flow);
      this.#api?.tell('flowChanged', flow);
    }
    if (topic === '/decisions') this.#passOnPlace();
    if (topic === '/orders') {
      this.#notes.takeOrder(message);
      this.#api?.tell('orderChanged', message);
    }
    if (topic === '/contracts') this.#inForce = message.agents;
    if (topic === '/contracts' || topic === '/agents') this.#saveStandings();
  }

  /** The order as it stands at once. */
  order(operator: string, order: OperatorOrder): OrderResult {
    const records = this.#options.loop.govern({ type: 'order', operator, order });
    // The same step can settle earlier orders, and its cycle can settle this one.
    const results = records.flatMap(({ topic, message }) => (topic === '/orders' ? [message] : []));
    const newestId = Math.max(...results.map(({ id }) => id));
    const result = results.findLast(({ id }) => id === newestId);
    if (!result) throw new Error(`the kernel did not answer the order ${order.command}`);
    return result;
  }

  /** Leaves the consoles a last status, for a guard that stops on purpose. */
  sayFarewell(why: string): void {
    const { kernel, loop, health } = this.#options;
    this.#api?.tell('stopped', why, { ...kernel.status(loop.nowNs), health: health() });
  }

  async close(): Promise<void> {
    clearInterval(this.#reminder);
    this.#api?.close();
    if (this.#ledger && !this.#options.startUp.lacks('ledger_problem'))
      await within(FLUSH_TIMEOUT_MS, this.#ledger.call('flush')).catch(() =>
        this.#options.logger.error(
          { code: 'ledger_problem' },
          'the ledger does not answer, so the last flows and suspensions may be lost; see baudguard agents list',
        ),
      );
    await this.#options.service.close();
    clearTimeout(this.#retry);
  }

  #callsFromLedger(): GuardForLedger {
    const { loop } = this.#options;
    return {
      registryRead: ({ agents, removed, site: stored }) => {
        const versions = agents.map((agent) => [agent.agent_id, agent.version, agent.revision]);
        const stamp = JSON.stringify([versions, removed, stored?.version]);
        if (stamp === this.#registryStamp) return;
        [this.#registryStamp, this.#notes.hasRegistry] = [stamp, true];
        // One with no areas is how a site is taken away.
        const site =
          stored && stored.prohibited_zones.length + fencesOf(stored).length > 0 ? stored : undefined;
        const isNews = agents.length + removed.length > 0 || (site ?? this.#site) !== undefined;
        [this.#registered, this.#removed, this.#site] = [agents, removed, site];
        if (isNews) loop.govern({ type: 'registry', run_id: this.#runId, agents, removed, site });
      },
      accessChanged: (access) => void (this.#notes.access = access),
      endsSaved: (dfids) => this.#notes.forgetFlows(dfids),
      problem: (message) => this.#noteLedger(message),
    };
  }

  #callsFromApi(): GuardForApi {
    const { kernel, loop, health, logger } = this.#options;
    const status = () => kernel.status(loop.nowNs);
    return {
      context: (agentId) => kernel.context(agentId, loop.nowNs),
      judge: (input) => {
        if (this.#bar !== null) return this.#bar;
        const flows = loop
          .govern(input)
          .flatMap(({ topic, message }) => (topic === '/flows' ? [message] : []));
        const flow = flows.findLast(({ dfid }) => dfid === input.dfid);
        return flow && this.#dated(flow);
      },
      dryRun: (dfid, ruling) => kernel.dryRun(dfid, ruling, loop.nowNs),
      order: ({ operator, order }) => this.order(operator, order),
      site: () => this.#site,
      progress: (dfid) => kernel.progress(dfid),
      escalations: () =>
        status()
          .open_flows.filter(({ state }) => state === 'ESCALATED')
          .map((flow) => this.#dated(flow)),
      status: () => ({ ...status(), health: health() }),
      agents: () => {
        const { agents } = status();
        return this.#inForce.map((agent) => {
          const { tokens, suspension } = agents.find(({ agent_id }) => agent_id === agent.agent_id) ?? agent;
          return { ...agent, tokens, suspension };
        });
      },
      health,
      problem: (message) => logger.error({ code: 'api_problem' }, message),
    };
  }

  #passOnPlace(): void {
    if (!this.#api) return;
    const { trackFix: fix, armed } = this.#options.kernel;
    if (!fix || fix.atS < this.#placeS + TRACK_PERIOD_S) return;
    this.#placeS = fix.atS;
    this.#api.tell('moved', fix, armed);
  }

  #noteProblem(service: Service, message: string): void {
    this.#problems.set(service, { code: `${service}_problem`, message });
    this.#tellProblems();
  }

  #tellProblems(): void {
    for (const problem of this.problems) this.#options.loop.tell({ kind: 'service', ...problem });
  }

  #dated(flow: Flow): ApiFlow {
    return { ...flow, opened_at: new Date(this.#startMs + flow.opened_ns / 1e6).toISOString() };
  }

  /** A ledger that has long been stalled may miss a flow, but not a suspension. */
  #saveStandings(): void {
    const { kernel, loop } = this.#options;
    const standings = kernel.status(loop.nowNs).agents.map(({ contract_version: version, ...standing }) => {
      const revision = this.#registered.find(({ agent_id }) => agent_id === standing.agent_id)?.revision ?? 0;
      return { ...standing, version, revision };
    });
    this.#ledger?.call('saveStandings', standings).catch(() => {
      clearTimeout(this.#retry);
      this.#retry = setTimeout(() => this.#saveStandings(), RETRY_MS).unref();
    });
  }
}
