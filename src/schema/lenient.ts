// Values as people write them in YAML.
import { z } from 'zod';

/** People quote numbers. Anything else that is not a number stays as it is, and is refused. */
export function unquoted<T extends z.ZodType>(schema: T) {
  const NUMBER = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i;
  return z.preprocess(
    (value) => (typeof value === 'string' && NUMBER.test(value) ? Number(value) : value),
    schema,
  );
}

export const flag = (preset: boolean) =>
  z.union([z.boolean(), z.stringbool()], 'expected true or false').default(preset);

/** A section whose keys are all commented out reads as null. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const schema = z.strictObject(shape);
  return z.preprocess((value) => value ?? {}, schema);
}

export function list<T extends z.ZodType>(item: T, maxLength?: number) {
  const items = z.array(item);
  return z.preprocess((value) => value ?? [], maxLength === undefined ? items : items.max(maxLength));
}
