// A tool's arguments as models and their hosts really send them, read for what they plainly mean. What is
// not plain is left as it is, for the schema to refuse.
import { z } from 'zod';

type Schema = z.core.JSONSchema.JSONSchema;

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const NOTHING = /^(|null|none|undefined)$/i;
/** Under which some frameworks wrap the whole call. */
const WRAPPERS = ['kwargs', 'arguments', 'args', 'input', 'params', 'parameters', 'properties'];

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** JSON text, also in a Markdown fence, encoded twice, or as Python prints a dict. */
function parsed(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const text = value.trim().replace(/^```(?:json)?([^]*)```$/, '$1');
  const fromPython = text
    .replaceAll("'", '"')
    .replace(/\b(None|True|False)\b/g, (word) => (word === 'None' ? 'null' : word.toLowerCase()));
  for (const json of [text, fromPython]) {
    try {
      return parsed(JSON.parse(json));
    } catch {
      // The next spelling, or else the text itself.
    }
  }
  return value;
}

/** A model that must give every field fills the unused ones with whatever is emptiest. */
function isUnset(value: unknown): boolean {
  if (typeof value === 'string') return NOTHING.test(value.trim());
  return (
    value === null || value === undefined || (typeof value === 'object' && Object.keys(value).length === 0)
  );
}

function read(value: unknown, schema: Schema): unknown {
  const text = typeof value === 'string' ? value.trim() : undefined;
  const inner = schema.type === 'object' || schema.type === 'array' ? parsed(value) : undefined;
  if (schema.type === 'object' && isObject(inner)) return readFields(inner, schema);
  if (schema.type === 'array' && Array.isArray(inner))
    return inner.map((item) => read(item, schema.items as Schema));
  if (text === undefined)
    return schema.type === 'string' && typeof value === 'number' ? String(value) : value;
  if (schema.type === 'number' || schema.type === 'integer') return NUMBER.test(text) ? Number(text) : value;
  if (schema.type === 'boolean') return /^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : value;
  return schema.enum?.find((each) => each === text.toLowerCase()) ?? value;
}

/** A key that is not known stays, whatever its value, and is an error. */
function readFields(fields: Record<string, unknown>, { properties = {} }: Schema): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, given]) => {
      if (!Object.hasOwn(properties, key)) return [[key, given]];
      const value = read(given, properties[key] as Schema);
      return isUnset(value) ? [] : [[key, value]];
    }),
  );
}

const letters = (key: string) => key.toLowerCase().replace(/[^a-z]/g, '');

/**
 * Hosts add keys of their own beside the model's, such as a session's id, and those are dropped. One that
 * looks like a field of the tool is kept, since a speed that was misspelt or misplaced must not be.
 */
function withoutHostsKeys(fields: Record<string, unknown>, { properties = {} }: Schema) {
  const ours = Object.entries(properties)
    .flatMap(([key, schema]) => [key, ...Object.keys((schema as Schema).properties ?? {})])
    .map(letters);
  const isLike = (key: string) =>
    ours.some(
      (our) => our === key || (Math.min(our.length, key.length) >= 5 && our.slice(0, 5) === key.slice(0, 5)),
    );
  return Object.fromEntries(Object.entries(fields).filter(([key]) => isLike(letters(key))));
}

export function readArguments(input: z.ZodObject, given: unknown): unknown {
  const schema = z.toJSONSchema(input, { io: 'input' });
  const whole = parsed(given);
  if (isUnset(whole)) return {};
  if (!isObject(whole)) return whole;
  const [only, ...others] = Object.keys(whole);
  if (only !== undefined && others.length === 0 && WRAPPERS.includes(only) && isObject(parsed(whole[only])))
    return readArguments(input, whole[only]);
  return readFields(withoutHostsKeys(whole, schema), schema);
}
