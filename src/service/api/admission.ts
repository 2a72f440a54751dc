import type { IncomingMessage } from 'node:http';
import type { Holder } from '../ledger/tokens.js';
import { isLoopback } from '../../runtime/links/address.js';
import { ROUTES, type Route } from '../../schema/api.js';
import { ApiError } from './error.js';
import type { LedgerClient } from './ledger-client.js';

/** The longest that a slow disk can keep an operator's Stop waiting. */
const ORDER_TIMEOUT_MS = 250;
const URGENT: readonly Route[] = [ROUTES.order, ROUTES.orderResult];

/**
 * Who is calling, or undefined on a route that needs no token.
 *
 * @throws ApiError without a valid token, or with the wrong kind.
 */
export async function admit(
  request: IncomingMessage,
  route: Route,
  ledger: LedgerClient,
): Promise<Holder | undefined> {
  if (route.open === 'anyone') return undefined;
  const [, token] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '') ?? [];
  if (route.open === 'loopback' && isLoopback(request.socket.remoteAddress ?? '')) {
    // No token is needed, but an operator's may be shown more.
    const known = token === undefined ? undefined : ledger.holderOf(token);
    return known?.role === 'operator' ? known : undefined;
  }

  const needed = `an ${route.roles.join("'s or an ")}'s token`;
  if (token === undefined) throw unauthorized(`send ${needed} in the header Authorization: Bearer TOKEN`);

  const isUrgent = URGENT.includes(route) && ledger.holderOf(token) !== undefined;
  await ledger.sync(isUrgent ? ORDER_TIMEOUT_MS : undefined);
  const holder = ledger.holderOf(token);
  if (!ledger.isOpen) {
    const message = 'the ledger cannot be read yet, so no token can be checked; baudguard status says why';
    throw new ApiError('ledger_unavailable', message, { 'Retry-After': '1' });
  }
  if (!holder) {
    throw unauthorized(
      "the token is unknown or revoked; get one from baudguard token, with the guard's --state-dir",
    );
  }
  if (!route.roles.includes(holder.role)) {
    throw new ApiError(
      'forbidden',
      `${route.method} ${route.path} needs ${needed}, and this is an ${holder.role}'s`,
    );
  }
  return holder;
}

const unauthorized = (message: string) =>
  new ApiError('unauthorized', message, { 'WWW-Authenticate': 'Bearer' });
