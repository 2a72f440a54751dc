// Reads a request's body and query, and puts what is wrong with them into words.
import type { IncomingMessage } from 'node:http';
import { z } from 'zod';
import { MAX_BODY_BYTES } from '../../schema/api.js';
import { ApiError } from './error.js';

const MAX_ISSUES_NAMED = 5;
const MAX_ISSUE_LENGTH = 300;

export async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > MAX_BODY_BYTES) break;
      chunks.push(chunk);
    }
  } catch {
    throw new ApiError('malformed_request', 'the body was cut short');
  }
  if (bytes > MAX_BODY_BYTES)
    throw new ApiError('body_too_large', `the body is over ${MAX_BODY_BYTES / 1024} KiB`);
  return Buffer.concat(chunks);
}

/** Any Content-Type will do: `curl -d` names another, and a form on another site can't send a token. */
export function jsonIn(body: Buffer): unknown {
  try {
    // TextDecoder drops a byte order mark.
    return JSON.parse(new TextDecoder().decode(body));
  } catch (error) {
    throw new ApiError('malformed_request', `the body is not JSON: ${(error as Error).message}`);
  }
}

/** @throws ApiError that names each field that is wrong. */
export function checked(schema: z.ZodType, value: unknown, part: 'body' | 'query'): unknown {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const issues = result.error.issues.slice(0, MAX_ISSUES_NAMED).map((issue) => {
    const name = issue.path.length === 0 ? `the ${part}` : z.core.toDotPath(issue.path);
    const isMissing = issue.code === 'invalid_type' && issue.input === undefined;
    const text = isMissing
      ? `${name} is missing`
      : `${name}: ${issue.message.replace(/^Invalid input: /, '')}`;
    return text.slice(0, MAX_ISSUE_LENGTH);
  });
  throw new ApiError('malformed_request', `${issues.join('; ')}. /openapi.json describes the ${part}.`);
}
