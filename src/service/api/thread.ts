// The thread that serves HTTP, so that no client, however slow or eager, holds up the kernel's.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import { getRequestListener } from '@hono/node-server';
import { type Address, formatAddress, resolveAddress } from '../../runtime/links/address.js';
import { errorText } from '../../record/error-text.js';
import { greet } from '../../runtime/threads/start.js';
import { createApp } from './app.js';
import { Connections } from './connections.js';
import { Farewell } from './farewell.js';
import { FlowBoard } from './flow-board.js';
import { GuardClient } from './guard-client.js';
import type { Services } from './handlers.js';
import { LedgerClient } from './ledger-client.js';
import { LogFiles } from './log-files.js';
import { MapTiles } from './map-tiles.js';
import { OrderBoard } from './order-board.js';
import type { ApiSetup } from './protocol.js';
import { Track } from './track.js';

/** To send a whole request. An answer may take longer. */
const REQUEST_TIMEOUT_MS = 10_000;

function servicesFor({ logDir, map, guardPort, ledgerPort }: ApiSetup): Services {
  const [board, orders, track, farewell] = [new FlowBoard(), new OrderBoard(), new Track(), new Farewell()];
  const guard = new GuardClient(guardPort, {
    flowChanged: (flow) => board.post(flow),
    orderChanged: (order) => orders.post(order),
    moved: (fix, isArmed) => track.add(fix, isArmed),
    stopped: (why, status) => void (farewell.last = { why, status }),
  });
  const tiles = new MapTiles(map, (problem) => guard.reportProblem(problem));
  const [ledger, logs] = [new LedgerClient(ledgerPort), new LogFiles(logDir)];
  return { board, orders, track, farewell, guard, tiles, ledger, logs };
}

function serverFor(services: Services, hostNames: readonly string[]): Server {
  const { guard } = services;
  // An operator's Stop comes through this thread, so it outlives a bug in one request.
  process.on('uncaughtException', (error) => guard.reportProblem(`a request failed: ${inspect(error)}`));
  const connections = new Connections();
  const listener = getRequestListener(createApp(services, connections, hostNames).fetch);
  const server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: REQUEST_TIMEOUT_MS / 2 },
    (request, response) => void listener(request, response),
  );
  server.on('connection', (socket) => connections.admit(socket));
  server.once('listening', () =>
    server.on('error', (error) => guard.reportProblem(`cannot accept a connection: ${errorText(error)}`)),
  );
  return server;
}

/** @returns Where it is bound. */
async function listen(server: Server, given: Address): Promise<Address> {
  const { host, port } = await resolveAddress({ ...given, protocol: 'tcp', listens: true });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    const inUse = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const cause = inUse ? 'the port is already in use' : errorText(error);
    throw new Error(`cannot serve HTTP on ${formatAddress({ host, port })}: ${cause}`);
  });
  return { host, port: (server.address() as AddressInfo).port };
}

async function end({ guard, farewell, tiles }: Services): Promise<void> {
  guard.catchUp();
  await farewell.whenTold();
  await tiles.close();
}

if (parentPort) {
  const { host, port, hostNames } = workerData as ApiSetup;
  const services = servicesFor(workerData as ApiSetup);
  const server = serverFor(services, hostNames);
  await greet(
    parentPort,
    () => listen(server, { host, port }),
    () => end(services),
  );
}
