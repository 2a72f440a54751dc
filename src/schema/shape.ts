/** As much of JSON Schema as the files of the state folder need. The guard's process loads no schema library. */
export interface Shape {
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Shape[];
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  prefixItems?: Shape[];
  items?: Shape | false;
  properties?: Record<string, Shape>;
  required?: string[];
}

function isOfType(value: unknown, type: string): boolean {
  if (type === 'integer') return Number.isInteger(value);
  if (type === 'number') return Number.isFinite(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

const isWithin = (value: number, least = -Infinity, most = Infinity) => value >= least && value <= most;

/** Parsed JSON without the keys that the shape does not name, or undefined if it is not of that shape. */
export function conformed(value: unknown, shape: Shape | false): unknown {
  if (shape === false) return undefined;
  if (shape.anyOf)
    return shape.anyOf.map((each) => conformed(value, each)).find((each) => each !== undefined);
  if (shape.type !== undefined && ![shape.type].flat().some((type) => isOfType(value, type)))
    return undefined;
  if (('const' in shape && value !== shape.const) || shape.enum?.includes(value) === false) return undefined;
  if (typeof value === 'number') return isWithin(value, shape.minimum, shape.maximum) ? value : undefined;
  if (typeof value === 'string')
    return isWithin(value.length, shape.minLength, shape.maxLength) ? value : undefined;
  if (Array.isArray(value)) return conformedItems(value, shape);
  return typeof value === 'object' && value !== null ? conformedProperties({ ...value }, shape) : value;
}

function conformedItems(values: unknown[], { prefixItems, items = {}, minItems, maxItems }: Shape): unknown {
  const kept = values.map((value, index) => conformed(value, prefixItems?.[index] ?? items));
  return isWithin(kept.length, minItems, maxItems) && !kept.includes(undefined) ? kept : undefined;
}

function conformedProperties(
  given: Record<string, unknown>,
  { properties = {}, required = [] }: Shape,
): unknown {
  const named = Object.entries(properties).filter(([key]) => key in given || required.includes(key));
  const kept = named.map(([key, shape]) => [key, conformed(given[key], shape)] as const);
  return kept.some(([, value]) => value === undefined) ? undefined : Object.fromEntries(kept);
}
