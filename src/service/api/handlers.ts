// What each route does, once its caller and its input have been checked.
import type { z } from 'zod';
import type { Holder } from '../ledger/tokens.js';
import { MAX_WAIT_S } from '../../schema/api.js';
import type { AnswerOf, ApiFlow, RecentFlow, RouteName, ROUTES } from '../../schema/api.js';
import { isOpen } from '../../schema/readings.js';
import { ApiError } from './error.js';
import type { Farewell } from './farewell.js';
import type { FlowBoard } from './flow-board.js';
import { OPENAPI_JSON } from './generated/openapi.js';
import type { GuardClient } from './guard-client.js';
import type { LedgerClient } from './ledger-client.js';
import type { LogFiles } from './log-files.js';
import type { MapTiles } from './map-tiles.js';
import { METRICS_TYPE, metricsOf } from './metrics.js';
import type { OrderBoard } from './order-board.js';
import { notRegistered, Proposals } from './proposals.js';
import type { Track } from './track.js';
import type { Waiter } from './waits.js';
import { showingOnly } from './withheld.js';

const RECENT_FLOWS = 10;

export interface Services {
  runId: string;
  guard: GuardClient;
  ledger: LedgerClient;
  board: FlowBoard;
  orders: OrderBoard;
  logs: LogFiles;
  track: Track;
  tiles: MapTiles;
  farewell: Farewell;
}

interface Call<Route> {
  caller: Route extends { open: string } ? Holder | undefined : Holder;
  /** The one parameter in the path, if it has one. */
  id: string;
  query: Route extends { query: infer Schema } ? z.output<Schema> : undefined;
  body: Route extends { body: infer Schema } ? z.output<Schema> : undefined;
  /** Aborts when the caller goes away. */
  signal: () => AbortSignal;
}

export type Handlers = {
  [Name in RouteName]: (call: Call<(typeof ROUTES)[Name]>) => Promise<AnswerOf<Name>>;
};

function waiterOf({ role, name }: Holder, waitS: number, signal: AbortSignal): Waiter {
  return { caller: `${role} ${name}`, timeoutS: Math.min(waitS, MAX_WAIT_S), signal };
}

export function handlers(services: Services): Handlers {
  const { runId, guard, ledger, board, orders, logs, track, tiles, farewell } = services;
  const proposals = new Proposals({ guard, ledger, board });
  let openApi: AnswerOf<'openapi'> | undefined;

  const shownTo = (caller: Holder, flow: ApiFlow) =>
    caller.role === 'agent' ? showingOnly(ledger.contextFields(caller.name), flow) : flow;
  const maySeeHistory = ({ role, name }: Holder) =>
    role === 'operator' || ledger.contextFields(name).includes('recent_flows');

  const recordingPath = async (caller: Holder) => (await guard.call(caller, 'health')).recorder.path;

  /** What a caller has been told must outlast a crash, unless the disk has failed. */
  async function onceSaved(caller: Holder, flow: ApiFlow): Promise<ApiFlow> {
    await ledger.sync();
    return shownTo(caller, flow);
  }

  async function withProgress(caller: Holder, flow: ApiFlow): Promise<ApiFlow> {
    if (flow.state !== 'EXECUTING' || !flow.progress) return flow;
    return { ...flow, progress: (await guard.call(caller, 'progress', flow.dfid)) ?? flow.progress };
  }

  async function findFlow(caller: Holder, dfid: string): Promise<ApiFlow> {
    const flow = board.get(dfid) ?? (await ledger.call(caller, 'findFlow', dfid));
    if (flow && (ledger.readsAllFlows(caller) || flow.agent_id === caller.name)) return flow;
    if (flow) throw new ApiError('forbidden', "that flow is another agent's");
    throw new ApiError('not_found', 'no flow has that DFID; GET /v1/flows lists the recent ones');
  }

  async function tooLate(caller: Holder, dfid: string): Promise<never> {
    const { state, ruling } = await findFlow(caller, dfid);
    const after = ruling ? `, after ${ruling.ruling} by ${ruling.operator}` : '';
    throw new ApiError('not_escalated', `the flow is ${state}${after}, so it takes no ruling`);
  }

  async function recentFlows(agent: Holder): Promise<RecentFlow[]> {
    const { flows } = await ledger
      .call(agent, 'listFlows', { agentId: agent.name, limit: RECENT_FLOWS })
      .catch(() => ({ flows: board.of(agent.name).slice(0, RECENT_FLOWS) }));
    return flows
      .map((flow) => board.get(flow.dfid) ?? flow)
      .map(({ dfid, state, reasons, action, source }) => ({ dfid, state, reasons, action, source }));
  }

  return {
    async context({ caller }) {
      // First, so that the vehicle's state is not older by a wait for the disk.
      const recent_flows = maySeeHistory(caller) ? await recentFlows(caller) : [];
      const context = await guard.call(caller, 'context', caller.name);
      if (!context) throw notRegistered(caller);
      return { ...context, recent_flows };
    },

    propose: async ({ caller, body }) => onceSaved(caller, await proposals.propose(caller, body)),

    async flow({ caller, id, query, signal }) {
      const isDone = (flow: ApiFlow) => !isOpen(flow) || flow.state !== (query.while ?? flow.state);
      const waiter = waiterOf(caller, query.wait_s, signal());
      const flow = await board.wait(await findFlow(caller, id), isDone, waiter);
      return onceSaved(caller, await withProgress(caller, flow));
    },

    async flows({ caller, query }) {
      if (!maySeeHistory(caller) && !ledger.readsAllFlows(caller)) {
        throw new ApiError('forbidden', "your contract's context_fields leaves out recent_flows");
      }
      const agentId = ledger.readsAllFlows(caller) ? undefined : caller.name;
      if (caller.role === 'agent' && query.search)
        throw new ApiError('forbidden', 'only an operator may search');
      const { flows, next } = await ledger.call(caller, 'listFlows', { ...query, agentId });
      const latest = await Promise.all(
        flows.map((flow) => withProgress(caller, board.get(flow.dfid) ?? flow)),
      );
      return { flows: latest.map((flow) => shownTo(caller, flow)), next };
    },

    site: async ({ caller }) => ({ site: (await guard.call(caller, 'site')) ?? null }),

    escalations: ({ caller }) => guard.call(caller, 'escalations'),

    async rule({ caller, id, body }) {
      const flow = await guard.call(caller, 'judge', {
        type: 'ruling',
        dfid: id,
        operator: caller.name,
        ruling: body,
      });
      if (typeof flow === 'string') throw new ApiError('busy', flow, { 'Retry-After': '1' });
      return flow ? onceSaved(caller, flow) : tooLate(caller, id);
    },

    dryRun: async ({ caller, id, body }) =>
      (await guard.call(caller, 'dryRun', id, body)) ?? tooLate(caller, id),

    async status({ caller, query }) {
      if (query.following) farewell.noteFollower();
      const { why: stopped = null, status = await guard.call(caller, 'status') } = farewell.last ?? {};
      return {
        ...status,
        operator: caller.name,
        run_id: runId,
        ended_escalations: board.endedEscalations,
        stopped,
      };
    },

    track: ({ query }) => Promise.resolve(track.since(query.edition, query.have)),
    map: () => Promise.resolve(tiles.base),
    tile: ({ id }) => tiles.tile(id),

    async order({ caller, body }) {
      const result = await guard.call(caller, 'order', { type: 'order', operator: caller.name, order: body });
      if (body.command === 'suspend') await ledger.sync();
      return result;
    },

    orderResult: ({ caller, id, query, signal }) =>
      orders.settled(id, waiterOf(caller, query.wait_s, signal())),
    agents: ({ caller }) => guard.call(caller, 'agents'),
    logs: async ({ caller }) => logs.list(await recordingPath(caller)),
    log: async ({ caller, id, signal }) => logs.download(id, await recordingPath(caller), signal()),
    report: ({ id, signal }) => logs.report(id, signal()),
    health: ({ caller }) => guard.call(caller, 'health'),
    metrics: async ({ caller }) =>
      new Response(metricsOf(await guard.call(caller, 'status'), caller?.role === 'operator'), {
        headers: { 'Content-Type': METRICS_TYPE },
      }),
    openapi: () => Promise.resolve((openApi ??= JSON.parse(OPENAPI_JSON) as AnswerOf<'openapi'>)),
  };
}
