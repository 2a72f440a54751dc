// The HTTP server, on the first thread of the service's process.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { inspect } from 'node:util';
import { getRequestListener } from '@hono/node-server';
import { type Address, formatAddress, resolveAddress } from '../../runtime/links/address.js';
import { errorText } from '../../record/error-text.js';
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

function servicesFor(setup: ApiSetup): Services {
  const { runId, logDir, map, guardPort, ledgerPort, access } = setup;
  const [board, orders, track, farewell] = [new FlowBoard(), new OrderBoard(), new Track(), new Farewell()];
  for (const flow of setup.flows) board.post(flow);
  for (const order of setup.orders) orders.post(order);
  const guard = new GuardClient(guardPort, {
    flowChanged: (flow) => board.post(flow),
    orderChanged: (order) => orders.post(order),
    moved: (fix, isArmed) => track.add(fix, isArmed),
    stopped: (why, status) => void (farewell.last = { why, status }),
  });
  const tiles = new MapTiles(map, (problem) => guard.reportProblem(problem));
  const [ledger, logs] = [new LedgerClient(ledgerPort, access), new LogFiles(logDir)];
  return { runId, board, orders, track, farewell, guard, tiles, ledger, logs };
}

function serverFor(services: Services, hostNames: readonly string[]): Server {
  const { guard } = services;
  // An operator's Stop comes through this process, so it outlives a bug in one request.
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

/** `listen` may be tried again. `sayFarewell` resolves once the consoles have had the guard's last word. */
export function prepare(setup: ApiSetup) {
  const { host, port, hostNames } = setup;
  const services = servicesFor(setup);
  const server = serverFor(services, hostNames);
  return {
    listen: () => listen(server, { host, port }),
    sayFarewell: () => {
      services.guard.catchUp();
      return services.farewell.whenTold();
    },
  };
}
