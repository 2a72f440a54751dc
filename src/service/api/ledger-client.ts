import { createHash, timingSafeEqual } from 'node:crypto';
import type { MessagePort } from 'node:worker_threads';
import type { Access, ApiForLedger, LedgerForApi } from '../ledger/protocol.js';
import type { Holder } from '../ledger/tokens.js';
import type { ContextField } from '../../schema/contract.js';
import { Lane } from '../../runtime/threads/lane.js';
import { Peer } from '../../runtime/threads/peer.js';
import { within } from '../../runtime/threads/within.js';
import { ApiError } from './error.js';

/** A ledger that has not answered for this long is taken to be stalled. */
const STALLED_MS = 3000;
const MAX_WAITING_CALLS = 256;

/** The ledger as the API's thread sees it. It goes on without the ledger wherever it safely can. */
export class LedgerClient {
  readonly #peer: Peer<LedgerForApi>;
  /** One call at a time, so that a flood never stands between `sync` and the ledger. */
  readonly #lanes = { agent: new Lane(MAX_WAITING_CALLS), operator: new Lane(MAX_WAITING_CALLS) };
  #tokens: { digest: Buffer; holder: Holder }[] = [];
  #isOpen = false;
  #contextFields: Access['contextFields'] = new Map();
  #readers: Access['readers'] = [];
  /** Since when the sync that is on its way has gone unanswered. */
  #syncSinceMs: number | undefined;
  /** Those that the next sync will release. */
  #waiting = new Set<() => void>();

  constructor(port: MessagePort, lastKnown: Access | undefined) {
    this.#peer = new Peer(port, { accessChanged: (access) => this.#take(access) } satisfies ApiForLedger);
    if (lastKnown) this.#take(lastKnown);
  }

  /** Until then no token is known. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** As of the last sync. It takes the same time whichever token matches, and however nearly. */
  holderOf(token: string): Holder | undefined {
    const digest = createHash('sha256').update(token).digest();
    return this.#tokens.filter((each) => timingSafeEqual(each.digest, digest))[0]?.holder;
  }

  readsAllFlows({ role, name }: Holder): boolean {
    return role === 'operator' || this.#readers.includes(name);
  }

  contextFields(agentId: string): readonly ContextField[] {
    return this.#contextFields.get(agentId) ?? [];
  }

  /**
   * Waits until what the commands have changed is in force and what the guard has said is on the disk, or
   * until the ledger has been silent for `timeoutMs`. Callers share one call.
   */
  sync(timeoutMs = STALLED_MS): Promise<void> {
    const leftMs = timeoutMs - this.#silentMs();
    if (leftMs <= 0) return Promise.resolve();
    return new Promise((resolve) => {
      const waiting = this.#waiting;
      const release = () => {
        clearTimeout(timer);
        waiting.delete(release);
        resolve();
      };
      const timer = setTimeout(release, leftMs);
      waiting.add(release);
      if (this.#syncSinceMs === undefined) void this.#runSyncs();
    });
  }

  /** @throws ApiError if the ledger fails or is stalled. A call that has timed out may still be carried out. */
  async call<Name extends keyof LedgerForApi>(
    { role }: Holder,
    method: Name,
    ...args: Parameters<LedgerForApi[Name]>
  ): Promise<ReturnType<LedgerForApi[Name]>> {
    try {
      if (this.#silentMs() >= STALLED_MS) throw new Error('its disk does not answer');
      return await within(
        STALLED_MS,
        this.#lanes[role].run(() => this.#peer.call(method, ...args)),
      );
    } catch (error) {
      const message = `the ledger cannot be used: ${(error as Error).message}; try again, or tell an operator`;
      throw new ApiError('ledger_unavailable', message, { 'Retry-After': '1' });
    }
  }

  /** It follows the claim through the lane, however late that is. */
  releaseKey(agentId: string, dfid: string): void {
    this.#lanes.agent.run(() => this.#peer.call('releaseKey', agentId, dfid)).catch(() => undefined);
  }

  #take({ tokens, contextFields, readers }: Access): void {
    this.#tokens = tokens.map(({ sha256, role, name }) => ({
      digest: Buffer.from(sha256, 'hex'),
      holder: { role, name },
    }));
    this.#contextFields = contextFields;
    this.#readers = readers;
    this.#isOpen = true;
  }

  #silentMs(): number {
    return this.#syncSinceMs === undefined ? 0 : performance.now() - this.#syncSinceMs;
  }

  async #runSyncs(): Promise<void> {
    while (this.#waiting.size > 0) {
      const waiting = this.#waiting;
      this.#waiting = new Set();
      this.#syncSinceMs = performance.now();
      // The ledger's thread reports its own trouble to the log.
      await this.#peer.call('sync').catch(() => undefined);
      for (const release of waiting) release();
    }
    this.#syncSinceMs = undefined;
  }
}
