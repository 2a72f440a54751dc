import { MessageChannel, type MessagePort, type Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import type { ApiSetup } from '../../service/api/protocol.js';
import type { LedgerSetup } from '../../service/ledger/protocol.js';
import { formatAddress, isLoopback, type Address } from '../links/address.js';
import type { Config } from '../../schema/config.js';
import { UsageError } from '../../schema/usage-error.js';
import { endThread, type Greeting, startThread } from '../threads/start.js';
import { within } from '../threads/within.js';
import { planHttp } from './http-address.js';
import type { StartUp } from './start-up.js';

/** Longer than the ledger waits for a lock. */
const END_TIMEOUT_MS = 6000;
/** A thread must load its code too, which takes seconds on a busy Pi. */
const START_TIMEOUT_MS = { inFlight: 5000, onGround: 30_000 };

export type Service = 'ledger' | 'api';

const SILENCES: Record<Service, string> = {
  ledger: 'the ledger does not answer',
  api: 'the API has not started',
};

/** The ledger's thread and, with `http`, the API's. They start beside the recorder's, to keep a restart short. */
export class ServiceThreads {
  readonly ledgerPort: MessagePort;
  readonly apiPort: MessagePort | undefined;
  /** Called for a thread that ends before `close`. It is not started again. */
  onDeath: ((service: Service) => void) | undefined;
  readonly #logger: Logger;
  readonly #startUp: StartUp;
  readonly #workers: Worker[] = [];
  /** Each thread's first refusal, or undefined if it started at once. */
  readonly #firstTries: Promise<string | undefined>[] = [];
  #http: Address | undefined;

  /** Without a `stateDir`, the ledger lasts for this run only. A thread that can't start keeps trying. */
  constructor(config: Config, stateDir: string | undefined, startUp: StartUp, logger: Logger) {
    const { http, http_hosts, log_dir, map } = config;
    const plan = http === undefined ? undefined : planHttp(http, http_hosts);
    this.#logger = logger;
    this.#startUp = startUp;
    const ledger = new MessageChannel();
    const ledgerSetup = { stateDir, isInFlight: startUp.isInFlight, guardPort: ledger.port2 };
    this.ledgerPort = ledger.port1;
    if (!plan) {
      this.#start('ledger', ledgerSetup);
      return;
    }
    const [api, between] = [new MessageChannel(), new MessageChannel()];
    this.apiPort = api.port1;
    this.#start('ledger', { ...ledgerSetup, apiPort: between.port1 });
    this.#start('api', { ...plan, logDir: log_dir, map, guardPort: api.port2, ledgerPort: between.port2 });
  }

  get httpUrl(): string | undefined {
    return this.#http && `http://${formatAddress(this.#http)}`;
  }

  /**
   * Waits for each thread's first try, but not for ever.
   *
   * @throws UsageError on the ground, if the ledger or the address can't be used. `close` must still be called.
   */
  async tried(): Promise<void> {
    const { isInFlight } = this.#startUp;
    const timeoutMs = START_TIMEOUT_MS[isInFlight ? 'inFlight' : 'onGround'];
    const tries = this.#firstTries.map((first) => within(timeoutMs, first).catch(() => undefined));
    const refusal = (await Promise.all(tries)).find((each) => each !== undefined);
    if (refusal !== undefined && !isInFlight) throw new UsageError(refusal);
  }

  logStartUp(): void {
    const { httpUrl: url } = this;
    if (!this.#http || !url) return;
    this.#logger.info(
      { code: 'http_listening', url, address: this.#http },
      `the console and the API are at ${url}`,
    );
    if (isLoopback(this.#http.host)) return;
    this.#logger.warn(
      { code: 'http_exposed' },
      'HTTP listens beyond loopback and is not encrypted: whoever can read that network can take a token',
    );
  }

  async close(): Promise<void> {
    this.onDeath = undefined;
    this.ledgerPort.close();
    this.apiPort?.close();
    // A thread that is stuck on its disk can't be ended.
    const ended = Promise.all(this.#workers.map(endThread));
    await within(END_TIMEOUT_MS, ended).catch(() => this.#workers.forEach((worker) => worker.unref()));
  }

  #start(service: Service, setup: LedgerSetup | ApiSetup): void {
    const worker = startThread(`service/${service}/thread.js`, setup);
    const code = `${service}_problem` as const;
    this.#workers.push(worker);
    this.#startUp.note(code, SILENCES[service]);
    this.#firstTries.push(
      new Promise((tried) => {
        worker.on('message', (greeting: Greeting) => {
          if ('ready' in greeting && service === 'api') this.#http = greeting.ready as Address;
          const refusal = 'refused' in greeting ? greeting.refused : undefined;
          this.#startUp.note(code, refusal ?? null);
          tried(refusal);
        });
        worker.on('error', (err) => {
          this.#logger.error(
            { code: `${service}_fault_trace`, err },
            'this is a bug in baudguard; please report it',
          );
          tried(`the ${service}'s thread failed: ${err.message}`);
        });
      }),
    );
    worker.on('exit', () => this.onDeath?.(service));
  }
}
