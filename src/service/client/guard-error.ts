import type { ErrorCode } from '../../schema/api.js';

/**
 * The guard's own codes, and the client's: `bad_option`, `unreachable` (nothing was delivered), `no_answer`
 * (the request may have arrived) and `not_a_guard`.
 */
export type GuardErrorCode = ErrorCode | 'bad_option' | 'unreachable' | 'no_answer' | 'not_a_guard';

/** A request that got no verdict. A rejected proposal is not one: it is a flow. The message says what to do. */
export class GuardError extends Error {
  override readonly name = 'GuardError';
  readonly code: GuardErrorCode;
  /** Of a proposal that may have arrived. Sending it again under this key cannot fly it twice. */
  readonly idempotencyKey: string | undefined;

  constructor(
    code: GuardErrorCode,
    message: string,
    options: ErrorOptions & { idempotencyKey?: string } = {},
  ) {
    super(message, options);
    this.code = code;
    this.idempotencyKey = options.idempotencyKey;
  }
}
