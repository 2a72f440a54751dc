import { MessagePort, receiveMessageOnPort } from 'node:worker_threads';

/** Calls that may be on their way at once. One more fails with `BusyError`. */
const MAX_UNANSWERED = 1000;

/** The other thread has too much to do, or has ended. */
export class BusyError extends Error {}

type Methods<T> = Record<keyof T, (...args: never[]) => unknown>;

type Message =
  | { id: number; method: string; args: unknown[] }
  | { id: number; result: unknown }
  | { id: number; error: string };

/** A `MessagePort`, or a line to another process. */
export interface Port {
  postMessage(message: unknown): void;
  close(): void;
  on(event: 'message', listener: (message: Message) => void): unknown;
  once(event: 'close', listener: () => void): unknown;
}

/**
 * Another thread or process, whose methods we call and which calls ours. Calls arrive in order, and each is answered
 * in the turn that it arrives in.
 *
 * ```ts
 * const ledger = new Peer<LedgerCalls>(port, { registry: (agents) => apply(agents) });
 * const flow = await ledger.call('flow', dfid);
 * ```
 */
export class Peer<Theirs extends Methods<Theirs>> {
  readonly #port: Port;
  readonly #ours: Partial<Record<string, (...args: unknown[]) => unknown>>;
  readonly #unanswered = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  #lastId = 0;
  #isClosed = false;

  constructor(port: Port, ours: object) {
    this.#port = port;
    this.#ours = ours;
    port.on('message', (message: Message) => this.#receive(message));
    port.once('close', () => {
      this.#isClosed = true;
      for (const call of this.#unanswered.values()) call.reject(new BusyError('its thread has ended'));
      this.#unanswered.clear();
    });
  }

  call<Name extends keyof Theirs>(
    method: Name,
    ...args: Parameters<Theirs[Name]>
  ): Promise<ReturnType<Theirs[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw new BusyError('its thread has ended');
      if (this.#unanswered.size >= MAX_UNANSWERED) throw new BusyError('its thread is not keeping up');
      const id = ++this.#lastId;
      this.#unanswered.set(id, { resolve, reject });
      this.#port.postMessage({ id, method, args });
    });
  }

  /** A call whose answer is of no use, and which may be lost. */
  tell<Name extends keyof Theirs>(method: Name, ...args: Parameters<Theirs[Name]>): void {
    this.call(method, ...args).catch(() => undefined);
  }

  /** Takes now what the other thread has already sent. Node keeps no order between two ports. */
  catchUp(): void {
    if (!(this.#port instanceof MessagePort)) return;
    for (let next; (next = receiveMessageOnPort(this.#port));) this.#receive(next.message as Message);
  }

  close(): void {
    this.#port.close();
  }

  #receive(message: Message): void {
    const { id } = message;
    if ('method' in message) {
      try {
        this.#port.postMessage({ id, result: this.#ours[message.method]?.(...message.args) });
      } catch (error) {
        this.#port.postMessage({ id, error: error instanceof Error ? error.message : String(error) });
      }
      return;
    }
    const call = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    if ('error' in message) call?.reject(new Error(message.error));
    else call?.resolve(message.result);
  }
}
