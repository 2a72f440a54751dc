// Turns the table of routes into a server: the checks that every request passes, and the one shape of error.
import { setTimeout as sleep } from 'node:timers/promises';
import type { HttpBindings } from '@hono/node-server';
import { Hono, type Context } from 'hono';
import { loadConsoleAssets } from '../console/assets.js';
import { ROUTES, type Route, type RouteName } from '../../schema/api.js';
import { BusyError } from '../../runtime/threads/peer.js';
import { admit } from './admission.js';
import type { Connections } from './connections.js';
import { ApiError } from './error.js';
import { handlers, type Services } from './handlers.js';
import { RateLimit } from './rate-limit.js';
import { checked, jsonIn, readBody } from './request.js';
import { checkSameSite, securityHeaders } from './same-site.js';

/** A client that retries at once is slowed by this, and leaves the thread to the others. */
const REFUSAL_DELAY_MS = 100;

interface Environment {
  Bindings: HttpBindings;
}

export function createApp(services: Services, connections: Connections, hostNames: readonly string[]) {
  const app = new Hono<Environment>();
  const handle = handlers(services);
  const rate = new RateLimit();
  const { files, inlineScript } = loadConsoleAssets();
  const headers = Object.entries(securityHeaders(inlineScript, services.tiles.origin));

  async function answer(name: RouteName, route: Route, context: Context<Environment>): Promise<Response> {
    const { incoming } = context.env;
    const caller = await admit(incoming, route, services.ledger);
    // Reads and writes are counted apart, so that nobody's polling uses up their own Stop.
    const account = caller ? `${route.ownLimit ? name : route.method} ${caller.role} ${caller.name}` : name;
    rate.spend(account, 1);
    if (caller) connections.usedBy(incoming.socket, caller.role);

    const query = route.query && checked(route.query, context.req.query(), 'query');
    let body: unknown;
    if (route.body) {
      const bytes = await readBody(incoming);
      // Whatever is posted is recorded, so each KiB counts as one more request.
      rate.spend(account, Math.floor(bytes.length / 1024));
      body = checked(route.body, jsonIn(bytes), 'body');
    }
    const [id = ''] = Object.values(context.req.param());
    const result = await handle[name]({
      caller,
      id,
      query,
      body,
      signal: () => context.req.raw.signal,
    } as never);
    return typeof route.answer === 'string' ? (result as Response) : context.json(result as object);
  }

  app.use((context, next) => {
    const { incoming, outgoing } = context.env;
    for (const [header, value] of headers) outgoing.setHeader(header, value);
    checkSameSite(incoming.headers.host ?? '', incoming.headers.origin, hostNames);
    return next();
  });

  for (const [name, route] of Object.entries(ROUTES) as [RouteName, Route][]) {
    const path = route.path.replace(/{(\w+)}/g, ':$1');
    app.on(route.method, path, (context) => answer(name, route, context));
    app.all(path, () => {
      throw new ApiError('method_not_allowed', `${route.path} takes ${route.method}`, {
        Allow: route.method,
      });
    });
  }
  for (const [path, { body, type }] of files) {
    app.get(path, (context) => context.body(body, 200, { 'Content-Type': type }));
  }
  app.notFound(() => new ApiError('not_found', 'no such route; /openapi.json lists them').toResponse());

  app.onError(async (error) => {
    if (error instanceof ApiError) {
      if (error.code === 'rate_limited' || error.code === 'unauthorized') await sleep(REFUSAL_DELAY_MS);
      return error.toResponse();
    }
    if (error instanceof BusyError) {
      return new ApiError('busy', `${error.message}; try again`, { 'Retry-After': '1' }).toResponse();
    }
    services.guard.reportProblem(`a request failed: ${error.stack ?? error.message}`);
    return new ApiError(
      'internal_error',
      `a bug in baudguard; please report it: ${error.message}`,
    ).toResponse();
  });
  return app;
}
