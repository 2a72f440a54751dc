import { ApiError } from './error.js';

const REQUESTS_PER_S = 100;
const BURST = 500;

/** A token bucket for each caller. Only holders of a token get one, so there are few. */
export class RateLimit {
  readonly #buckets = new Map<string, { left: number; atMs: number }>();

  /** @throws ApiError if `caller` has used up its share. */
  spend(caller: string, requests: number, nowMs = performance.now()): void {
    const bucket = this.#buckets.get(caller) ?? { left: BURST, atMs: nowMs };
    const left = Math.min(BURST, bucket.left + ((nowMs - bucket.atMs) / 1e3) * REQUESTS_PER_S);
    if (left < requests) {
      const message = `over ${REQUESTS_PER_S} requests a second; slow down, and wait for a flow with ?wait_s=N`;
      throw new ApiError('rate_limited', message, { 'Retry-After': '1' });
    }
    this.#buckets.set(caller, { left: left - requests, atMs: nowMs });
  }
}
