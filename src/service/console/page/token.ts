// The token lasts as long as the tab. It is never a cookie, so no other site's request can carry it.
const KEY = 'baudguard-token';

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
  return given || (storage()?.getItem(KEY) ?? undefined);
}

export const keepToken = (token: string): void => storage()?.setItem(KEY, token);
export const forgetToken = (): void => storage()?.removeItem(KEY);
