// A page on another site must not be able to use an operator's browser to reach the guard.
import { createHash } from 'node:crypto';
import { isIP } from 'node:net';
import { ApiError } from './error.js';

/** What the console needs, and no more. `tileOrigin` is that of a tile server which the config names. */
export function securityHeaders(
  inlineScript: string,
  tileOrigin: string | undefined,
): Record<string, string> {
  const scriptHash = createHash('sha256').update(inlineScript).digest('base64');
  const images = ["'self'", 'data:', ...(tileOrigin === undefined ? [] : [tileOrigin])].join(' ');
  return {
    'Content-Security-Policy':
      `default-src 'none'; script-src 'self'; script-src-elem 'self' 'sha256-${scriptHash}'; style-src 'self'; ` +
      `img-src ${images}; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
    'X-Content-Type-Options': 'nosniff',
    'Cross-Origin-Resource-Policy': 'same-origin',
    'Referrer-Policy': 'no-referrer',
    'Cache-Control': 'no-store',
  };
}

/**
 * DNS rebinding needs a name that a stranger controls, so an IP address is always a safe Host.
 *
 * @throws ApiError for any other name than `hostNames`, and for a request made by another site's page.
 */
export function checkSameSite(host: string, origin: string | undefined, hostNames: readonly string[]): void {
  const name = host.toLowerCase().replace(/\.?(:\d*)?$/, '');
  if (!isIP(name.replace(/^\[(.*)]$/, '$1')) && !hostNames.includes(name)) {
    throw new ApiError(
      'forbidden',
      `the guard does not answer to the name ${name}; use its IP address, or add the name to http_hosts in its config`,
    );
  }
  // https too, for a proxy that adds TLS.
  if (origin !== undefined && origin.replace(/^https?:\/\//, '') !== host.toLowerCase()) {
    throw new ApiError(
      'forbidden',
      "another site's page may not call this API; open the guard's own console",
    );
  }
}
