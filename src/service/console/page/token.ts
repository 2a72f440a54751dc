// The token lasts as long as the tab. It is never a cookie, so no other site's request can carry it.
import { ApiFailure } from './api.js';

const KEY = 'baudguard-token';
const GET_ONE = "Make one on the vehicle's computer: baudguard token --operator NAME --state-dir DIR";

/** Printable ASCII. Anything else cannot be sent in a header. */
export const TOKEN_PATTERN = '\\s*[!-~]+\\s*';

function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    // The browser is set to keep nothing, so a reload will ask again.
    return undefined;
  }
}

/** From `#token=…`, which it removes from the address bar, or else from earlier in this tab. */
export function takeToken(): string | undefined {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given !== null) history.replaceState(null, '', location.pathname);
  return given ?? storage()?.getItem(KEY) ?? undefined;
}

export const keepToken = (token: string): void => storage()?.setItem(KEY, token);
export const forgetToken = (): void => storage()?.removeItem(KEY);

export function tokenProblem(error: unknown): string | undefined {
  if (!(error instanceof ApiFailure)) return undefined;
  if (error.code === 'unauthorized') return `This token is wrong, revoked or another vehicle's. ${GET_ONE}`;
  return error.code === 'forbidden' ? `The guard refused: ${error.message}. ${GET_ONE}` : undefined;
}
