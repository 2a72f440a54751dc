import { MessageChannel, type MessagePort, type Worker } from 'node:worker_threads';
import type { Logger } from 'pino';
import type { ApiSetup } from '../../service/api/protocol.js';
import type { LedgerSetup } from '../../service/ledger/protocol.js';
import { formatAddress, isLoopback, type Address } from '../links/address.js';
import type { Config } from '../../schema/config.js';
import { startThread } from '../threads/start.js';
import { within } from '../threads/within.js';
import { planHttp } from './http-address.js';

const END_TIMEOUT_MS = 2000;

export type Service = 'ledger' | 'api';

/** The ledger's thread and, with `http`, the API's. They start beside the recorder's, to keep a restart short. */
export class ServiceThreads {
  readonly ledgerPort: MessagePort;
  readonly apiPort: MessagePort | undefined;
  /** Called for a thread that ends before `close`. It is not started again. */
  onDeath: ((service: Service) => void) | undefined;
  readonly #logger: Logger;
  readonly #workers: Worker[] = [];
  readonly #starts: Promise<PromiseSettledResult<void>[]>;
  #http: Address | undefined;

  /** Without a `stateDir`, the ledger lasts for this run only. */
  constructor({ http, http_hosts, log_dir }: Config, stateDir: string | undefined, logger: Logger) {
    this.#logger = logger;
    const ledger = new MessageChannel();
    this.ledgerPort = ledger.port1;
    if (http === undefined) {
      this.#starts = Promise.allSettled([this.#startLedger({ stateDir, guardPort: ledger.port2 })]);
      return;
    }
    const [api, between] = [new MessageChannel(), new MessageChannel()];
    this.apiPort = api.port1;
    this.#starts = Promise.allSettled([
      this.#startLedger({ stateDir, guardPort: ledger.port2, apiPort: between.port1 }),
      planHttp(http, http_hosts).then((plan) =>
        this.#startApi({ ...plan, logDir: log_dir, guardPort: api.port2, ledgerPort: between.port2 }),
      ),
    ]);
  }

  get httpUrl(): string | undefined {
    return this.#http && `http://${formatAddress(this.#http)}`;
  }

  /** @throws UsageError if the ledger or the address can't be used. `close` must still be called. */
  async started(): Promise<void> {
    for (const start of await this.#starts) if (start.status === 'rejected') throw start.reason;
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
    await within(END_TIMEOUT_MS, this.#starts).catch(() => undefined);
    this.ledgerPort.close();
    this.apiPort?.close();
    // A thread that is stuck on its disk can't be ended.
    const ended = Promise.all(this.#workers.map((worker) => worker.terminate()));
    await within(END_TIMEOUT_MS, ended).catch(() => this.#workers.forEach((worker) => worker.unref()));
  }

  async #startLedger(setup: LedgerSetup): Promise<void> {
    this.#adopt('ledger', (await startThread('service/ledger/thread.js', setup)).worker);
  }

  async #startApi(setup: ApiSetup): Promise<void> {
    const { worker, ready: port } = await startThread('service/api/thread.js', setup);
    this.#adopt('api', worker);
    this.#http = { host: setup.host, port: port as number };
  }

  #adopt(service: Service, worker: Worker): void {
    this.#workers.push(worker);
    worker.on('error', (err) => {
      this.#logger.error(
        { code: `${service}_fault_trace`, err },
        'this is a bug in baudguard; please report it',
      );
    });
    worker.on('exit', () => this.onDeath?.(service));
  }
}
