// HTTP to the guard: time limits, retries, and failures put into words.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiErrorBody } from '../../schema/api.js';
import { GuardError, type GuardErrorCode } from './guard-error.js';

const ANSWER_TIMEOUT_MS = 8000;
/** No retry starts later than this: a command to an aircraft goes stale. */
const RETRY_WINDOW_MS = 10_000;
const RETRY_PAUSES_MS = [200, 400, 800];
/** The longest that a request can take, beyond the wait that it asks for. */
export const MAX_OVERRUN_S = (RETRY_WINDOW_MS + ANSWER_TIMEOUT_MS) / 1000;

/** After these the guard may have the request, or may not. */
const IN_DOUBT: readonly GuardErrorCode[] = ['no_answer', 'internal_error', 'busy', 'ledger_unavailable'];
const PASSING: readonly GuardErrorCode[] = [...IN_DOUBT, 'unreachable', 'rate_limited'];
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|CONNECT_TIMEOUT|bad port/;
const GET_A_TOKEN = "An operator makes one with `baudguard token --agent ID`, on the vehicle's computer.";

export interface Request {
  path: string;
  /** A key that every sound answer has. */
  expect: string;
  /** A body has a key, so that every request is safe to repeat. */
  body?: { idempotency_key: string };
  /** How long the guard may hold its answer back. */
  waitS?: number;
  signal?: AbortSignal;
}

/** Takes an address as `--http` does, and one pasted with a trailing `/` or `/v1`. */
function baseUrlOf(text: string): string {
  const spelt = text.includes('://') ? text.trim() : `http://${text.trim()}`;
  const url = URL.canParse(spelt) ? new URL(spelt) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') {
    return url.origin + url.pathname.replace(/(\/v1)?\/*$/, '');
  }
  const advice = "give the address of the guard's --http, such as http://127.0.0.1:8080";
  throw new GuardError('bad_option', `${JSON.stringify(text)} is not an HTTP address; ${advice}`);
}

function jsonIn(text: string): Partial<ApiErrorBody> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

export class Connection {
  readonly #url: string;
  readonly #token: string;

  constructor(url: string, token = '') {
    this.#url = baseUrlOf(url);
    this.#token = token.trim();
    // Left to fetch, a bad character would put the token into an error's message.
    if (!/^[!-~]+$/.test(this.#token)) {
      const fault = this.#token === '' ? 'There is no token' : 'The token has a space or a stray character';
      throw new GuardError(
        'bad_option',
        `${fault}; set BAUDGUARD_TOKEN to the agent's token. ${GET_A_TOKEN}`,
      );
    }
  }

  async send<Answer>(request: Request): Promise<Answer> {
    const waitEndMs = performance.now() + (request.waitS ?? 0) * 1000;
    let mayHaveArrived = false;
    for (let attempt = 0; ; attempt++) {
      const result = await this.#attempt(request, Math.max(0, Math.round(waitEndMs - performance.now())));
      if ('answer' in result) return result.answer as Answer;
      const { error, retryAfterMs = 0 } = result;
      mayHaveArrived ||= IN_DOUBT.includes(error.code);
      const pauseMs = Math.max(RETRY_PAUSES_MS[attempt] ?? Infinity, retryAfterMs);
      if (!PASSING.includes(error.code) || performance.now() + pauseMs > waitEndMs + RETRY_WINDOW_MS) {
        throw request.body && mayHaveArrived ? inDoubt(error, request.body.idempotency_key) : error;
      }
      await sleep(pauseMs, undefined, { signal: request.signal });
    }
  }

  async #attempt(
    { path, expect, body, waitS, signal }: Request,
    waitMs: number,
  ): Promise<{ answer: object } | { error: GuardError; retryAfterMs?: number }> {
    const url =
      this.#url +
      path +
      (waitS === undefined ? '' : `${path.includes('?') ? '&' : '?'}wait_s=${waitMs / 1000}`);
    const json = body && JSON.stringify(body);
    // AbortSignal.any holds its sources weakly, so a bare AbortSignal.timeout could be collected unfired.
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new Error('it timed out')), waitMs + ANSWER_TIMEOUT_MS);
    try {
      const response = await fetch(url, {
        method: json ? 'POST' : 'GET',
        headers: {
          authorization: `Bearer ${this.#token}`,
          ...(json && { 'content-type': 'application/json' }),
        },
        body: json,
        redirect: 'manual',
        signal: signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal,
      });
      const answer = jsonIn(await response.text());
      if (response.ok && answer && expect in answer) return { answer };
      const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || 0;
      return { error: this.#refusal(response.status, answer?.error), retryAfterMs };
    } catch (error) {
      signal?.throwIfAborted();
      return { error: this.#silence(error as Error) };
    } finally {
      clearTimeout(timer);
    }
  }

  #refusal(status: number, error: Partial<ApiErrorBody['error']> | undefined): GuardError {
    if (typeof error?.code !== 'string' || typeof error.message !== 'string') {
      const what = `${this.#url} answered with HTTP ${status}, and not as baudguard does`;
      // A proxy's 5xx says nothing of what reached the guard behind it.
      return new GuardError(status >= 500 ? 'no_answer' : 'not_a_guard', `${what}. Check the address.`);
    }
    if (error.code !== 'unauthorized') return new GuardError(error.code, error.message);
    const fault = `The guard at ${this.#url} does not accept this token: it is wrong, revoked or another vehicle's.`;
    return new GuardError(error.code, `${fault} Trying again will not help. ${GET_A_TOKEN}`);
  }

  #silence(error: Error): GuardError {
    const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
    const why = typeof code === 'string' ? code : message;
    const advice = 'Check that `baudguard run` is running with --http at that address, then try again.';
    return NEVER_CONNECTED.test(why)
      ? new GuardError('unreachable', `Cannot reach the guard at ${this.#url} (${why}). ${advice}`, {
          cause: error,
        })
      : new GuardError('no_answer', `No answer from the guard at ${this.#url} (${why}). ${advice}`, {
          cause: error,
        });
  }
}

function inDoubt(error: GuardError, idempotencyKey: string): GuardError {
  const advice =
    'The proposal may have arrived, and may be flying. To find out, send it again unchanged with ' +
    `idempotency_key ${JSON.stringify(idempotencyKey)}: it cannot fly twice.`;
  const code = error.code === 'unreachable' ? 'no_answer' : error.code;
  return new GuardError(code, `${error.message.replace(/\.?$/, '.')} ${advice}`, {
    cause: error,
    idempotencyKey,
  });
}
