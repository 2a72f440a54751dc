// Ghost writes JSON as Python does: with a bare Infinity, and with stamps that no double holds exactly.
import type { z } from 'zod';
import type { LogMessage } from './message.js';

const NEEDS_REWRITING = /Infinity|NaN|_ns":\s*\d{16}/;
/** Strings are matched so that their insides are left alone. The optional last quote keeps this linear. */
const TOKEN = /"(?:[^"\\]|\\.)*"?|Infinity|NaN|-?\d[\d.eE+-]*/g;

/** Like `JSON.parse`, but reads Infinity, gives null for NaN, and gives a huge stamp as its digits. */
export function parseJson(data: Buffer): unknown {
  const text = data.toString();
  return JSON.parse(NEEDS_REWRITING.test(text) ? text.replace(TOKEN, rewrite) : text);
}

/** Undefined if the message is not JSON of that shape. */
export function contentOf<T>(message: LogMessage, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(parseJson(message.data)).data;
  } catch {
    return undefined;
  }
}

function rewrite(token: string): string {
  if (token === 'Infinity') return '1e999';
  if (token === 'NaN') return 'null';
  return /^\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}
