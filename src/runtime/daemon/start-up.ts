import { setTimeout as sleep } from 'node:timers/promises';
import { errorText } from '../../record/error-text.js';
import { UsageError } from '../../schema/usage-error.js';

const RETRY_MS = 1000;

/** What a start can go on without, and the code of its problem. */
export type Need = `${'key' | 'signing' | 'profile' | 'ledger' | 'api' | 'link'}_problem`;

/**
 * What the start has not got yet. On the ground a missing thing ends the start, since a person is there to put it
 * right. In flight that would leave the vehicle unguarded and its operators cut off, so the start goes on, and
 * agents are barred until nothing is missing.
 */
export class StartUp {
  /** Called whenever `problems` has changed. */
  onChange: (() => void) | undefined;
  readonly isInFlight: boolean;
  readonly #missing = new Map<string, { code: Need; message: string }>();
  readonly #closing = new AbortController();

  constructor(isInFlight: boolean) {
    this.isInFlight = isInFlight;
  }

  get problems(): { code: Need; message: string }[] {
    return [...this.#missing.values()];
  }

  lacks(code: Need): boolean {
    return this.problems.some((problem) => problem.code === code);
  }

  /** A cause of null: it is there now. */
  note(code: Need, cause: string | null, name: string = code): void {
    const message = cause === null ? undefined : `${cause}; guarding goes on, but agents are refused`;
    if (message === this.#missing.get(name)?.message) return;
    if (message === undefined) this.#missing.delete(name);
    else this.#missing.set(name, { code, message });
    this.onChange?.();
  }

  /**
   * What `get` gives, or undefined if it fails in flight. It is then tried each second, for `onLate`.
   *
   * @throws What `get` throws, on the ground.
   */
  async need<T>(
    code: Need,
    get: () => Promise<T>,
    { name = code, onLate }: { name?: string; onLate?: (late: T) => void } = {},
  ): Promise<T | undefined> {
    try {
      return await get();
    } catch (error) {
      if (!this.isInFlight || !(error instanceof UsageError)) throw error;
      this.note(code, error.message, name);
      if (onLate) void this.#keepTrying(code, name, async () => onLate(await get()));
      return undefined;
    }
  }

  close(): void {
    this.onChange = undefined;
    this.#closing.abort();
  }

  async #keepTrying(code: Need, name: string, attempt: () => Promise<void>): Promise<void> {
    const { signal } = this.#closing;
    while (this.#missing.has(name) && !signal.aborted) {
      try {
        await sleep(RETRY_MS, undefined, { signal });
        await attempt();
        this.note(code, null, name);
      } catch (error) {
        this.note(code, errorText(error), name);
      }
    }
  }
}
