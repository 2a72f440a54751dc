import type { Logger } from 'pino';
import type { Config } from '../../schema/config.js';
import { UsageError } from '../../schema/usage-error.js';
import type { LedgerReady } from '../../service/ledger/protocol.js';
import type { Handover, Service, ServiceSetup } from '../../service/protocol.js';
import { formatAddress, isLoopback, type Address } from '../links/address.js';
import type { Port } from '../threads/peer.js';
import type { Greeting } from '../threads/start.js';
import { within } from '../threads/within.js';
import { planHttp } from './http-address.js';
import { ServiceChild } from './service-child.js';
import type { StartUp } from './start-up.js';

/** Longer than a console takes to hear the farewell. */
const END_TIMEOUT_MS = 3000;
/** The process must load its code too, which takes seconds on a busy Pi. */
const START_TIMEOUT_MS = { inFlight: 5000, onGround: 30_000 };
/** From one start to the next. It doubles for each process that never got as far as a first try. */
const RESTART_MS = { least: 1000, most: 16_000 };

const SILENCES: Record<Service, string> = {
  ledger: 'the ledger does not answer',
  api: 'the API has not started',
};

/** A ground station shows the words before the semicolon. */
const OUTAGES: Record<Service, string> = {
  api: 'the console and the API are restarting; guarding goes on, and a transmitter or a ground station still works',
  ledger: 'the ledger is restarting; baudguard token and baudguard agents take effect when it is back',
};

export interface ServiceUser {
  /** For each new process. What it returns reaches the process before anything that is sent on the ports. */
  handover(): Handover;
  connect(ports: Record<Service, Port>): void;
  /** Of a service that had started. Null: it is back. */
  onOutage(service: Service, problem: string | null): void;
}

/** Keeps a process running for the ledger and, with `http`, the API. The guard waits for it only as it is spawned. */
export class ServiceProcess {
  readonly servesHttp: boolean;
  readonly #config: Config;
  readonly #stateDir: string | undefined;
  readonly #plan: ReturnType<typeof planHttp> | undefined;
  readonly #logger: Logger;
  readonly #startUp: StartUp;
  /** Each service's first refusal, or undefined if it started at once. */
  readonly #firstTries: Promise<string | undefined>[] = [];
  readonly #noteTry = new Map<Service, (refusal: string | undefined) => void>();
  readonly #haveStarted = new Set<Service>();
  #user: ServiceUser | undefined;
  #child: ServiceChild;
  #restart: NodeJS.Timeout | undefined;
  #restartMs = RESTART_MS.least;
  #http: Address | undefined;
  #hadLedger = false;
  #isClosed = false;

  /** The process begins to load. Without a `stateDir`, the ledger lasts as long as the process. */
  constructor(config: Config, stateDir: string | undefined, startUp: StartUp, logger: Logger) {
    this.#plan = config.http === undefined ? undefined : planHttp(config.http, config.http_hosts);
    this.servesHttp = this.#plan !== undefined;
    [this.#config, this.#stateDir, this.#startUp, this.#logger] = [config, stateDir, startUp, logger];
    for (const service of this.servesHttp ? (['ledger', 'api'] as const) : (['ledger'] as const)) {
      startUp.note(`${service}_problem`, SILENCES[service]);
      this.#firstTries.push(new Promise((tried) => this.#noteTry.set(service, tried)));
    }
    this.#child = this.#spawn();
  }

  get httpUrl(): string | undefined {
    return this.#http && `http://${formatAddress(this.#http)}`;
  }

  /** Lets the services begin. One that can't keeps trying. */
  serve(user: ServiceUser): void {
    this.#user = user;
    this.#begin(user);
  }

  /**
   * Waits for each service's first try, but not for ever.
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
    this.#isClosed = true;
    clearTimeout(this.#restart);
    if (this.#http) this.#child.send({ type: 'end' });
    else this.#child.kill('the guard has stopped');
    await within(END_TIMEOUT_MS, this.#child.exited).catch(() => this.#child.kill('the guard has stopped'));
  }

  #spawn(): ServiceChild {
    const startMs = performance.now();
    const child = new ServiceChild(this.servesHttp, {
      onMessage: (message) => {
        if (message.type === 'greeting') this.#takeGreeting(message.service, message.greeting);
        else this.#takeFault(message.service, message.error);
      },
      onLost: (cause) => this.#takeLoss(cause),
    });
    // Only once it is gone, so that no two ever share the ledger or compete for the port.
    void child.exited.then(() => {
      if (this.#isClosed) return;
      const waitMs = Math.max(0, startMs + this.#restartMs - performance.now());
      this.#restart = setTimeout(() => this.#respawn(), waitMs);
      this.#restartMs = Math.min(2 * this.#restartMs, RESTART_MS.most);
    });
    return child;
  }

  #respawn(): void {
    this.#child = this.#spawn();
    if (this.#user) this.#begin(this.#user);
  }

  #begin(user: ServiceUser): void {
    const { log_dir: logDir, map } = this.#config;
    const setup: ServiceSetup = {
      stateDir: this.#stateDir,
      hadLedger: this.#startUp.isInFlight || this.#hadLedger,
      // The address that it had, if the config leaves the port to the system.
      http: this.#plan && { ...this.#plan, ...this.#http, logDir, map },
      handover: user.handover(),
    };
    this.#child.send({ type: 'start', setup });
    user.connect(this.#child.ports);
  }

  #takeGreeting(service: Service, greeting: Greeting): void {
    if (this.#isClosed) return;
    const refusal = 'refused' in greeting ? greeting.refused : undefined;
    this.#restartMs = RESTART_MS.least;
    if ('ready' in greeting && service === 'api') this.#http = greeting.ready as Address;
    if ('ready' in greeting && service === 'ledger')
      this.#hadLedger ||= !(greeting.ready as LedgerReady).isImprovised;
    if (this.#haveStarted.has(service)) {
      this.#user?.onOutage(service, refusal === undefined ? null : `${refusal}; guarding goes on`);
      return;
    }
    if (refusal === undefined) this.#haveStarted.add(service);
    this.#startUp.note(`${service}_problem`, refusal ?? null);
    this.#noteTry.get(service)?.(refusal);
  }

  #takeFault(service: Service, err: Error): void {
    this.#logger.error(
      { code: `${service}_fault_trace`, err },
      'this is a bug in baudguard; please report it',
    );
    this.#noteDown(service, `the ${service} failed: ${err.message}`);
  }

  #takeLoss(cause: string): void {
    if (this.#isClosed) return;
    const what = `the process of the ${this.servesHttp ? 'API and the ' : ''}ledger failed: ${cause}`;
    this.#logger.error({ code: 'service_lost' }, `${what}; starting another`);
    for (const service of this.#noteTry.keys()) this.#noteDown(service, what);
  }

  #noteDown(service: Service, cause: string): void {
    if (this.#haveStarted.has(service)) this.#user?.onOutage(service, OUTAGES[service]);
    else this.#noteTry.get(service)?.(cause);
  }
}
