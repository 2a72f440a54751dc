import { ERROR_STATUS, type ApiErrorBody, type ErrorCode } from '../../schema/api.js';

/** A request that is refused. Its message says what was wrong, and what to do. */
export class ApiError extends Error {
  readonly code: ErrorCode;
  readonly #headers: Record<string, string>;

  constructor(code: ErrorCode, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.code = code;
    this.#headers = headers;
  }

  toResponse(): Response {
    const body: ApiErrorBody = { error: { code: this.code, message: this.message } };
    const headers = { 'Content-Type': 'application/json', ...this.#headers };
    return new Response(JSON.stringify(body), { status: ERROR_STATUS[this.code], headers });
  }
}
