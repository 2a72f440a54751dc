// Tells systemd that the guard is ready, and that its cycles still run. See sd_notify(3).
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';

/**
 * Node has no Unix datagrams, and a spawn stops its caller for milliseconds. So one shell, started before the
 * first cycle, starts systemd-notify for each line. Without --no-block that lives until systemd has read the
 * message, 5 s at most: systemd drops a message whose sender has gone.
 */
const RELAY = 'while read -r words; do ( (systemd-notify $words || echo $?) & ); done';
const PINGS_PER_TIMEOUT = 5;

/** Nothing here has a timer, so only a cycle that ran can feed the watchdog. */
export class SystemdNotifier {
  readonly #env: NodeJS.ProcessEnv;
  readonly #onProblem: (message: string) => void;
  /** Infinity if systemd does not watch. */
  readonly #periodMs: number;
  #relay: ChildProcessByStdio<Writable, Readable, null> | undefined;
  #dueMs = Infinity;
  #complained = false;

  /** It does nothing unless systemd has set NOTIFY_SOCKET. */
  constructor(onProblem: (message: string) => void, env = process.env) {
    this.#env = env;
    this.#onProblem = onProblem;
    const timeoutMs = Number(env.WATCHDOG_USEC) / 1000;
    this.#periodMs = timeoutMs > 0 ? timeoutMs / PINGS_PER_TIMEOUT : Infinity;
    if (env.NOTIFY_SOCKET) this.#relay = this.#startRelay();
  }

  /** The links and the record are open. The next cycle tells systemd. */
  started(): void {
    if (this.#env.NOTIFY_SOCKET) this.#dueMs = 0;
  }

  cycleRan(): void {
    if (performance.now() < this.#dueMs) return;
    this.#dueMs = performance.now() + this.#periodMs;
    const { stdin } = (this.#relay ??= this.#startRelay());
    // Readiness goes with every ping, so one lost message is no failed start. Nothing queues behind the pipe.
    if (stdin.writableLength === 0) stdin.write('READY=1 WATCHDOG=1\n');
  }

  /** From here on systemd's stop timeout applies, in place of its watchdog. */
  stopping(): void {
    this.#dueMs = Infinity;
    this.#relay?.stdin.end('STOPPING=1\n');
  }

  #startRelay() {
    const relay = spawn('/bin/sh', ['-c', RELAY], { env: this.#env, stdio: ['pipe', 'pipe', 'ignore'] });
    const lose = () => (this.#relay = undefined);
    relay.on('error', lose).on('exit', lose).unref();
    // Only a shell that has ended fails a write, and the next ping starts another.
    relay.stdin.on('error', () => undefined);
    if (relay.stdout instanceof Socket) relay.stdout.unref();
    relay.stdout.on('data', (exitCode: Buffer) => {
      if (this.#complained) return;
      this.#complained = true;
      this.#onProblem(`systemd-notify failed with exit code ${parseInt(exitCode.toString())}`);
    });
    return relay;
  }
}
