import { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import type { FromService, Service, ToService } from '../../service/protocol.js';
import { Child } from '../threads/child.js';
import type { Port } from '../threads/peer.js';

const PING_MS = 250;
/** With the next one's start, Stop and Kill are back within 3 s. Loading takes seconds on a busy Pi. */
const PATIENCE_MS = { running: 1000, loading: 30_000 };

interface ChildEvents {
  onMessage: (message: Extract<FromService, { type: 'greeting' | 'fault' }>) => void;
  /** Called once, and nothing that the process said is acted on afterwards. */
  onLost: (cause: string) => void;
}

/** How long a process has stood ready to run while others had the cores. Only Linux tells. */
function starvedMs(pid: number | undefined): number {
  try {
    return Number(readFileSync(`/proc/${pid ?? 0}/schedstat`, 'latin1').split(' ')[1]) / 1e6;
  } catch {
    return 0;
  }
}

/** One life of the service's process. */
export class ServiceChild {
  readonly ports: Record<Service, Port & EventEmitter> = {
    ledger: this.#port('ledger'),
    api: this.#port('api'),
  };
  /** Resolves when the process is gone, and with it its port and its locks. */
  readonly exited: Promise<void>;
  readonly #events: ChildEvents;
  readonly #timer = setInterval(() => this.#watch(), PING_MS).unref();
  readonly #process: Child<ToService>;
  #state: keyof typeof PATIENCE_MS | 'lost' = 'loading';
  /** Counted in turns of our own timer, so that a pause of the whole computer is not held against it. */
  #silence: { ms: number; starvedBeforeMs?: number } | undefined;

  constructor(servesHttp: boolean, events: ChildEvents) {
    this.#events = events;
    this.#process = new Child('service/main.js', servesHttp ? ['--http'] : [], (message: FromService) =>
      this.#receive(message),
    );
    this.exited = this.#process.ended.then((cause) => this.kill(cause));
    this.#watch();
  }

  send(message: ToService): void {
    if (this.#state !== 'lost') this.#process.send(message);
  }

  kill(cause: string): void {
    if (this.#state === 'lost') return;
    this.#state = 'lost';
    clearInterval(this.#timer);
    this.#process.kill();
    for (const port of Object.values(this.ports)) port.emit('close');
    this.#events.onLost(cause);
  }

  #port(service: Service): Port & EventEmitter {
    return Object.assign(new EventEmitter(), {
      postMessage: (message: unknown) => this.send({ type: 'peer', service, message }),
      close: () => this.send({ type: 'hang_up', service }),
    });
  }

  #receive(message: FromService): void {
    if (this.#state === 'lost') return;
    if (message.type === 'pong') [this.#state, this.#silence] = ['running', undefined];
    else if (message.type === 'peer') this.ports[message.service].emit('message', message.message);
    else this.#events.onMessage(message);
  }

  /** A process that only waits for a core is not hung, and another would start no sooner. */
  #watch(): void {
    if (this.#state === 'lost') return;
    if (!this.#silence) {
      this.#silence = { ms: 0 };
      this.send({ type: 'ping' });
      return;
    }
    const starved = starvedMs(this.#process.pid);
    this.#silence.ms += PING_MS;
    const excusedMs = starved - (this.#silence.starvedBeforeMs ??= starved);
    if (this.#silence.ms - excusedMs >= PATIENCE_MS[this.#state]) this.kill('it did not answer');
  }
}
