// What the API and the guard say to each other.
import type { MessagePort } from 'node:worker_threads';
import type { OrderResult, Ruling } from '../../schema/action.js';
import type { ApiFlow } from '../../schema/api.js';
import type { Config } from '../../schema/config.js';
import type { RegisteredAgent } from '../../schema/contract.js';
import type { Forecast, Progress } from '../../schema/flow.js';
import type { Health } from '../../schema/health.js';
import type { GovernanceInput } from '../../schema/records.js';
import type { Site } from '../../schema/site.js';
import type { AgentContext, GuardStatus, TrackFix } from '../../schema/views.js';
import type { Access } from '../ledger/protocol.js';

/** Of one run, which can be asked for by id. */
export const MAX_ORDERS = 1000;

export interface HttpSetup {
  host: string;
  port: number;
  /** The names that a request may give as its Host, besides any IP address. */
  hostNames: string[];
  logDir: string;
  map: Config['map'];
}

export interface ApiSetup extends HttpSetup {
  runId: string;
  /** These three are from before the API restarted, if it has. */
  flows: ApiFlow[];
  orders: OrderResult[];
  access: Access | undefined;
  guardPort: MessagePort;
  ledgerPort: MessagePort;
}

type Input<Type> = Extract<GovernanceInput, { type: Type }>;

export type StatusAndHealth = GuardStatus & { health: Health };

export interface GuardForApi {
  /** Undefined if the agent is not registered. */
  context(agentId: string): AgentContext | undefined;
  /** Undefined if the agent is not registered, or the flow is not ESCALATED. A string: why agents are barred. */
  judge(input: Input<'proposal' | 'ruling'>): ApiFlow | string | undefined;
  /** Undefined if the flow is not ESCALATED. */
  dryRun(dfid: string, ruling: Ruling): Forecast | undefined;
  order(input: Input<'order'>): OrderResult;
  site(): Site | undefined;
  /** It changes in every cycle, and a flow is posted only when its state does. */
  progress(dfid: string): Progress | undefined;
  escalations(): ApiFlow[];
  status(): StatusAndHealth;
  agents(): RegisteredAgent[];
  health(): Health;
  problem(message: string): void;
}

export interface ApiForGuard {
  flowChanged(flow: ApiFlow): void;
  orderChanged(order: OrderResult): void;
  moved(fix: TrackFix, isArmed: boolean): void;
  stopped(why: string, last: StatusAndHealth): void;
}
