import { Worker } from 'node:worker_threads';

const PATIENCE_MS = 300_000;

const WATCH = `
  let timer;
  require('node:worker_threads').parentPort.on('message', (name) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      require('node:fs').writeSync(2, 'HANGS: ' + name + '\\n');
      process.kill(process.pid, 'SIGKILL');
    }, ${PATIENCE_MS});
  });`;

/** Names the case that hangs, and ends the process. An endless loop stops its own thread's timers. */
export class Watchdog {
  readonly #worker = new Worker(WATCH, { eval: true, execArgv: [] });

  constructor() {
    this.#worker.unref();
  }

  begin(name: string): void {
    this.#worker.postMessage(name);
  }
}
