// The process that serves the API and keeps the ledger. The guard starts it, and starts another if it fails.
// It loads its code at once, but touches nothing until it has its setup.
import { writeFile } from 'node:fs';
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { outlastSignals, sweepHeapRegularly } from '../runtime/threads/child.js';
import { type Greeting, greet, startThread } from '../runtime/threads/start.js';
import type { LedgerSetup } from './ledger/protocol.js';
import type { FromService, Service, ServiceSetup, ToService } from './protocol.js';

const WITHOUT_LEDGER_MS = 10_000;

outlastSignals();
sweepHeapRegularly();
// Under the unit it has the guard's shelter from Linux's out-of-memory killer, but it is what can best be spared.
writeFile('/proc/self/oom_score_adj', '500', () => undefined);

const server = process.argv.includes('--http') ? await import('./api/server.js') : undefined;
const lines = { ledger: new MessageChannel(), api: new MessageChannel() };
let beforeEnd = () => Promise.resolve();

/** Not by `exit`, which would wait for a thread that is stuck on its disk. SQLite loses no commit to this. */
const end = () => void process.kill(process.pid, 'SIGKILL');

/** If the ledger's thread failed at every start, to end at once would leave no time for a Stop or a Kill. */
const endSoon = () => void setTimeout(end, server ? WITHOUT_LEDGER_MS : 0);

function send(message: FromService, onSent: () => void = () => undefined): void {
  process.send?.(message, onSent);
}

/** Node keeps no order between two ports, and the guard must have a new registry before whatever followed it. */
function sendAfterLedger(message: FromService): void {
  for (let next; (next = receiveMessageOnPort(lines.ledger.port1));)
    send({ type: 'peer', service: 'ledger', message: next.message });
  send(message);
}

const greeter = (service: Service) => (greeting: Greeting) =>
  sendAfterLedger({ type: 'greeting', service, greeting });

function startLedger({ stateDir, hadLedger, handover }: ServiceSetup, apiPort?: MessagePort): void {
  const { flows, hasRegistry } = handover;
  const guardPort = lines.ledger.port2;
  const setup: LedgerSetup = { stateDir, hadLedger, flows, hasRegistry, guardPort, apiPort };
  startThread('service/ledger/thread.js', setup)
    .on('message', greeter('ledger'))
    .on('error', (error) => send({ type: 'fault', service: 'ledger', error }, endSoon));
}

function start(setup: ServiceSetup): void {
  if (!server || !setup.http) {
    startLedger(setup);
    return;
  }
  const between = new MessageChannel();
  startLedger(setup, between.port1);
  const ports = { guardPort: lines.api.port2, ledgerPort: between.port2 };
  const served = server.prepare({ ...setup.http, ...setup.handover, ...ports });
  beforeEnd = served.sayFarewell;
  void greet(greeter('api'), served.listen);
}

lines.ledger.port1.on('message', (message) => send({ type: 'peer', service: 'ledger', message }));
lines.api.port1.on('message', (message) => sendAfterLedger({ type: 'peer', service: 'api', message }));

process.on('message', (message: ToService) => {
  switch (message.type) {
    case 'peer':
      lines[message.service].port1.postMessage(message.message);
      break;
    case 'hang_up':
      lines[message.service].port1.close();
      break;
    case 'ping':
      send({ type: 'pong' });
      break;
    case 'start':
      try {
        start(message.setup);
      } catch (error) {
        send({ type: 'fault', service: server ? 'api' : 'ledger', error: error as Error }, end);
      }
      break;
    case 'end':
      void beforeEnd().finally(end);
  }
});
