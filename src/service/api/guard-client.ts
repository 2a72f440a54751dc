import type { MessagePort } from 'node:worker_threads';
import type { Holder } from '../ledger/tokens.js';
import { Lane } from '../../runtime/threads/lane.js';
import { Peer } from '../../runtime/threads/peer.js';
import type { ApiForGuard, GuardForApi } from './protocol.js';

const MAX_WAITING_CALLS = 256;

/** The kernel's thread, which never has more than one call from each kind of caller before it. */
export class GuardClient {
  readonly #peer: Peer<GuardForApi>;
  readonly #lanes = {
    agent: new Lane(MAX_WAITING_CALLS),
    operator: new Lane(MAX_WAITING_CALLS),
    stranger: new Lane(MAX_WAITING_CALLS),
  };

  constructor(port: MessagePort, listener: ApiForGuard) {
    this.#peer = new Peer(port, listener);
  }

  /** @throws BusyError if the call was not made. */
  call<Name extends keyof GuardForApi>(
    caller: Holder | undefined,
    method: Name,
    ...args: Parameters<GuardForApi[Name]>
  ): Promise<ReturnType<GuardForApi[Name]>> {
    return this.#lanes[caller?.role ?? 'stranger'].run(() => this.#peer.call(method, ...args));
  }

  /** Takes now what the guard has already said. */
  catchUp(): void {
    this.#peer.catchUp();
  }

  reportProblem(message: string): void {
    this.#peer.tell('problem', message);
  }
}
