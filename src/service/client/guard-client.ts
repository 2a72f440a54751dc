import { randomUUID } from 'node:crypto';
import {
  type ApiContext,
  type ApiFlow,
  type BodyOf,
  type FlowPage,
  MAX_WAIT_S,
  ROUTES,
} from '../../schema/api.js';
import { isOpen } from '../../schema/readings.js';
import { Connection } from './connection.js';
import { GuardError } from './guard-error.js';

export type Proposal = BodyOf<'propose'>;

interface Cancellable {
  signal?: AbortSignal;
}

type Waiting = Cancellable & { timeoutS?: number };

/**
 * An agent's side of the guard's HTTP API. A call that gets no verdict throws a `GuardError`.
 *
 * ```ts
 * const guard = new GuardClient({ url: 'http://127.0.0.1:8080' });
 * const { mission_context_hash } = await guard.context();
 * const action = { type: 'takeoff', altitude_above_home_m: 5 } as const;
 * const { dfid } = await guard.propose({ mission_context_hash, action, confidence: 0.9 });
 * const { state } = await guard.waitForFlow(dfid);
 * ```
 */
export class GuardClient {
  readonly #connection: Connection;

  /** The token defaults to the environment's `BAUDGUARD_TOKEN`. */
  constructor({ url, token = process.env.BAUDGUARD_TOKEN }: { url: string; token?: string }) {
    this.#connection = new Connection(url, token);
  }

  /** The mission, the contract, the vehicle, and this agent's recent flows. */
  context({ signal }: Cancellable = {}): Promise<ApiContext> {
    return this.#connection.send({ path: ROUTES.context.path, expect: 'mission_context_hash', signal });
  }

  /** The flow as first judged. A proposal with no idempotency key gets one, so that a retry can't fly twice. */
  propose(proposal: Proposal, { signal }: Cancellable = {}): Promise<ApiFlow> {
    const body = { ...proposal, idempotency_key: proposal.idempotency_key ?? randomUUID() };
    return this.#connection.send({ path: ROUTES.propose.path, expect: 'dfid', body, signal });
  }

  /** The flow once it has ended, or as it stands after `timeoutS`. Giving up the wait doesn't stop the vehicle. */
  waitForFlow(dfid: string, options: Waiting = {}): Promise<ApiFlow> {
    return this.#wait(dfid, undefined, options);
  }

  /** The flow once its state is another than this one, or as it stands after `timeoutS`. */
  waitWhile(dfid: string, state: ApiFlow['state'], options: Waiting = {}): Promise<ApiFlow> {
    return this.#wait(dfid, state, options);
  }

  async #wait(
    dfid: string,
    state: ApiFlow['state'] | undefined,
    { timeoutS = Infinity, signal }: Waiting,
  ): Promise<ApiFlow> {
    if (!(timeoutS >= 0)) throw new GuardError('bad_option', `timeoutS must be 0 or more, not ${timeoutS}`);
    const path =
      ROUTES.flow.path.replace('{dfid}', encodeURIComponent(dfid)) + (state ? `?while=${state}` : '');
    const endMs = performance.now() + timeoutS * 1000;
    for (;;) {
      const waitS = Math.min((endMs - performance.now()) / 1000, MAX_WAIT_S);
      const flow = await this.#connection.send<ApiFlow>({ path, expect: 'dfid', waitS, signal });
      if (!isOpen(flow) || flow.state !== (state ?? flow.state) || performance.now() >= endMs) return flow;
    }
  }

  /** This agent's latest flows, newest first. With `reads_all_flows`, everyone's. */
  async flows({ limit = 20, signal }: Cancellable & { limit?: number } = {}): Promise<ApiFlow[]> {
    const path = `${ROUTES.flows.path}?limit=${limit}`;
    return (await this.#connection.send<FlowPage>({ path, expect: 'flows', signal })).flows;
  }
}
