// The routes that the console calls. Only their types are imported, which keeps zod out of the page.
import type { AnswerOf, ApiErrorBody, BodyOf, ROUTES } from '../../../schema/api.js';

type Name =
  'status' | 'agents' | 'flow' | 'flows' | 'rule' | 'order' | 'orderResult' | 'logs' | 'log' | 'report';

const PATHS: { [N in Name]: (typeof ROUTES)[N]['path'] } = {
  status: '/v1/status',
  agents: '/v1/agents',
  flow: '/v1/flows/{dfid}',
  flows: '/v1/flows',
  rule: '/v1/escalations/{dfid}',
  order: '/v1/orders',
  orderResult: '/v1/orders/{id}',
  logs: '/v1/logs',
  log: '/v1/logs/{name}',
  report: '/v1/logs/{name}/report',
};

const ANSWER_TIMEOUT_MS = 5000;

interface Request<N extends Name> {
  /** The path's parameter. */
  id?: string;
  query?: Record<string, string>;
  body?: BodyOf<N>;
}

/** Its message is for the operator. */
export class ApiFailure extends Error {
  readonly code: ApiErrorBody['error']['code'] | 'no_answer';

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
  call<N extends Exclude<Name, 'log' | 'report'>>(name: N, request: Request<N> = {}): Promise<AnswerOf<N>> {
    const read = (response: Response) => response.json() as Promise<AnswerOf<N>>;
    return this.#fetch(name, request, read, AbortSignal.timeout(ANSWER_TIMEOUT_MS));
  }

  /** With no time limit: a long flight takes minutes over a radio link. */
  download(name: 'log' | 'report', file: string): Promise<Blob> {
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
    if (error) throw new ApiFailure(error.code, error.message);
    const advice = json
      ? 'It may have arrived or not, so watch the vehicle.'
      : 'Check the network, and that baudguard is running with --http.';
    throw new ApiFailure('no_answer', `The guard did not answer. ${advice}`);
  }
}
