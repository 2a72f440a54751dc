import { Worker } from 'node:worker_threads';

/** Of the processor's time, so that a busy machine is not taken for a hang. */
const TIMEOUT_S = 300;

const WATCH = `
  const usedS = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
  let current;
  require('node:worker_threads').parentPort.on('message', (name) => (current = { name, sinceS: usedS() }));
  setInterval(() => {
    if (!current || usedS() - current.sinceS < ${TIMEOUT_S}) return;
    require('node:fs').writeSync(2, 'HANGS: ' + current.name + '\\n');
    process.kill(process.pid, 'SIGKILL');
  }, 5000);`;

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
