// The routes that the console calls. Only their types are imported, which keeps zod out of the page.
import type { AnswerOf, ApiErrorBody, BodyOf, ErrorCode, RouteName, ROUTES } from '../../../schema/api.js';
import { plain, sentence } from '../../../wording/words.js';

const PATHS = {
  status: '/v1/status',
  track: '/v1/track',
  map: '/v1/map',
  tile: '/v1/map/{tile}',
  agents: '/v1/agents',
  site: '/v1/site',
  flow: '/v1/flows/{dfid}',
  flows: '/v1/flows',
  rule: '/v1/escalations/{dfid}',
  dryRun: '/v1/escalations/{dfid}/dry-run',
  order: '/v1/orders',
  logs: '/v1/logs',
  log: '/v1/logs/{name}',
  report: '/v1/logs/{name}/report',
} as const satisfies { [N in RouteName]?: (typeof ROUTES)[N]['path'] };

type Name = keyof typeof PATHS;
type Download = 'log' | 'report' | 'tile';

const GET_A_TOKEN = "Make one on the vehicle's computer: baudguard token --operator NAME --state-dir DIR";
const A_BUG = 'The guard could not handle that. This is a bug in baudguard; please report it.';

/** The API's own messages are written for programmers. Those that are not here tell a person something too. */
const FAILURES: Partial<Record<ErrorCode, string>> = {
  unauthorized: `This token is wrong, revoked or another vehicle's. ${GET_A_TOKEN}`,
  malformed_request: 'The guard cannot use one of these values.',
  body_too_large: 'That is more than the guard takes at once.',
  not_found: 'The guard no longer has that.',
  not_escalated: 'Too late: it no longer waits for a ruling.',
  rate_limited: 'The guard is being asked too often. Try again in a moment.',
  ledger_unavailable: 'The guard cannot use its disk just now. Try again in a moment.',
  method_not_allowed: A_BUG,
  internal_error: A_BUG,
};

const ANSWER_TIMEOUT_MS = 5000;

function failureWords({ code, message }: ApiErrorBody['error']): string {
  if (code === 'forbidden' && message.endsWith("an agent's"))
    return `This is an agent's token, and the console needs an operator's. ${GET_A_TOKEN}`;
  return FAILURES[code] ?? sentence(plain(message));
}

interface Request<N extends Name> {
  /** The path's parameter. */
  id?: string;
  query?: Record<string, string>;
  body?: BodyOf<N>;
}

/** Its message is for the operator. */
export class ApiFailure extends Error {
  readonly code: ErrorCode | 'no_answer';

  constructor(code: ApiFailure['code'], message: string) {
    super(message);
    this.code = code;
  }
}

export const refusesToken = (error: unknown): boolean =>
  error instanceof ApiFailure && (error.code === 'unauthorized' || error.code === 'forbidden');

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export class Api {
  readonly #token: string;

  constructor(token: string) {
    this.#token = token;
  }

  /** @throws ApiFailure */
  call<N extends Exclude<Name, Download>>(name: N, request: Request<N> = {}): Promise<AnswerOf<N>> {
    const read = (response: Response) => response.json() as Promise<AnswerOf<N>>;
    return this.#fetch(name, request, read, AbortSignal.timeout(ANSWER_TIMEOUT_MS));
  }

  /** With no time limit: a long flight takes minutes over a radio link. */
  download(name: Download, file: string): Promise<Blob> {
    return this.#fetch(name, { id: file }, (response) => response.blob());
  }

  async #fetch<N extends Name, Answer>(
    name: N,
    { id = '', query, body }: Request<N>,
    read: (response: Response) => Promise<Answer>,
    signal?: AbortSignal,
  ): Promise<Answer> {
    const path = PATHS[name].replace(/\{\w+\}/, encodeURIComponent(id));
    const json = body && JSON.stringify(body);
    let error: ApiErrorBody['error'] | undefined;
    try {
      // Relative, so that a proxy may serve the console from a folder.
      const response = await fetch(`.${path}${query ? `?${new URLSearchParams(query).toString()}` : ''}`, {
        method: json ? 'POST' : 'GET',
        headers: {
          authorization: `Bearer ${this.#token}`,
          ...(json && { 'content-type': 'application/json' }),
        },
        body: json,
        cache: 'no-store',
        signal,
      });
      if (response.ok) return await read(response);
      ({ error } = (await response.json()) as Partial<ApiErrorBody>);
    } catch {
      // A browser does not say why a request failed.
    }
    if (!error) throw new ApiFailure('no_answer', 'The guard did not answer.');
    throw new ApiFailure(error.code, failureWords(error));
  }
}
