import { text } from 'node:stream/consumers';
import { get as getHttp, type IncomingMessage } from 'node:http';
import { describeHealth } from '../runtime/daemon/describe-health.js';
import { errorText } from '../record/error-text.js';
import { type Health, healthSchema } from '../schema/health.js';
import { UsageError } from '../schema/usage-error.js';

export interface StatusFlags {
  url?: string;
  json?: boolean;
}

const DEFAULT_URL = 'http://127.0.0.1:8080';
const TIMEOUT_MS = 3000;
const MAX_ANSWER_BYTES = 1 << 20;
const EXIT = { ok: 0, problems: 1, noAnswer: 3 };

/** People copy it from the guard's `--http`, which has no scheme. To `URL`, a port alone would be an IP address. */
export function healthUrl(given: string): URL {
  const named = given.replace(/^(?:http:\/\/)?:?(\d+)\/?$/i, '127.0.0.1:$1');
  const base = /^[a-z]+:\/\//i.test(named) ? named : `http://${named}`;
  if (!URL.canParse(base) || new URL(base).protocol !== 'http:')
    throw new UsageError(`bad URL ${JSON.stringify(given)}: give one such as ${DEFAULT_URL}`);
  return new URL('/v1/health', base);
}

function request(url: URL, token: string | undefined): Promise<IncomingMessage> {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return new Promise((resolve, reject) => {
    getHttp(url, { headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) }, resolve).on(
      'error',
      reject,
    );
  });
}

async function* bounded(response: IncomingMessage): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_ANSWER_BYTES) throw new Error('the answer is too long');
    yield chunk;
  }
}

async function fetchHealth(url: URL, token: string | undefined): Promise<Health> {
  const response = await request(url, token);
  const body = await text(bounded(response));
  if (response.statusCode === 401 || response.statusCode === 403)
    throw new UsageError(`${url.origin} wants a token: set BAUDGUARD_TOKEN to one from baudguard token`);
  if (response.statusCode !== 200) throw new Error(`it answered with status ${response.statusCode ?? 0}`);
  try {
    // Loose, so that --json passes on what a newer guard adds.
    return healthSchema.loose().parse(JSON.parse(body));
  } catch {
    throw new Error('what answered is not a guard');
  }
}

/** `baudguard status`: reads a running guard's health. */
export async function runStatus(flags: StatusFlags): Promise<number> {
  const url = healthUrl((flags.url ?? DEFAULT_URL).trim());
  const token = process.env.BAUDGUARD_TOKEN?.trim();
  if (token && !/^[\x21-\x7e]+$/.test(token)) throw new UsageError('BAUDGUARD_TOKEN is not a token');
  try {
    const health = await fetchHealth(url, token);
    console.log(flags.json ? JSON.stringify(health, null, 2) : describeHealth(health));
    return health.ok ? EXIT.ok : EXIT.problems;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const cause = (error as Error).name === 'AbortError' ? 'it took too long' : errorText(error);
    const message = `no health from ${url.origin}: ${cause}; is the guard running, with --http ${url.host}?`;
    if (flags.json) console.log(JSON.stringify({ ok: false, problems: [{ code: 'no_answer', message }] }));
    else console.error(`baudguard: ${message}`);
    return EXIT.noAnswer;
  }
}
