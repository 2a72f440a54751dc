// The guard's HTTP API, as an agent under contract and an operator use it.
import {
  type Action,
  type OperatorOrder,
  type OrderResult,
  orderResultSchema,
  type Ruling,
} from '../../src/schema/action.js';
import { type Flow, flowSchema } from '../../src/schema/flow.js';
import { agentContextSchema, type GuardStatus, statusSchema } from '../../src/schema/views.js';
import { sleep } from './clock.js';
import { AGENT_ID, type Guard, GUARD_URL } from './guard.js';

const POLL_S = 0.2;

export class Desk {
  private constructor(
    readonly agentToken: string,
    readonly operatorToken: string,
  ) {}

  static async open(guard: Guard, contract: Readonly<Record<string, unknown>>): Promise<Desk> {
    await guard.register(contract);
    const agentToken = await guard.administer('token', '--agent', AGENT_ID);
    return new Desk(agentToken, await guard.administer('token', '--operator', 'safety-pilot'));
  }

  async propose(action: Action): Promise<Flow> {
    const context = await call(this.agentToken, '/v1/context');
    const { mission_context_hash } = agentContextSchema.parse(context);
    const proposal = { mission_context_hash, action, justification: 'The scenario asks.', confidence: 0.9 };
    return flowSchema.parse(await call(this.agentToken, '/v1/proposals', proposal));
  }

  async rule({ dfid }: Flow, ruling: Ruling): Promise<Flow> {
    return flowSchema.parse(await call(this.operatorToken, `/v1/escalations/${dfid}`, ruling));
  }

  /** Resolves to the order's state, once it is no longer pending. */
  async order(order: OperatorOrder): Promise<OrderResult['state']> {
    const { id } = orderResultSchema.parse(await call(this.operatorToken, '/v1/orders', order));
    return orderResultSchema.parse(await call(this.operatorToken, `/v1/orders/${id}?wait_s=5`)).state;
  }

  async status(): Promise<GuardStatus> {
    return statusSchema.parse(await call(this.operatorToken, '/v1/status'));
  }

  /** Resolves once the flow has stopped executing. */
  async outcome({ dfid }: Flow, timeoutS = 90): Promise<Flow> {
    for (let waitedS = 0; waitedS < timeoutS; waitedS += POLL_S) {
      const flow = flowSchema.parse(await call(this.agentToken, `/v1/flows/${dfid}`));
      if (flow.state !== 'EXECUTING') return flow;
      await sleep(POLL_S);
    }
    throw new Error(`flow ${dfid} was still executing after ${timeoutS} s`);
  }

  async fly(action: Action): Promise<Flow> {
    return this.outcome(await this.propose(action));
  }
}

async function call(token: string, path: string, body?: object): Promise<unknown> {
  const response = await fetch(GUARD_URL + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
  return response.json();
}
