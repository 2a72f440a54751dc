// Puts what the schema found wrong into words.
import { z } from 'zod';

/** A kind of YAML file, as far as a message about it needs to know. */
export interface YamlKind<T = unknown> {
  noun: string;
  schema: z.ZodType<T>;
  /** The page or file that lists its keys. */
  reference: string;
  /** What to do about an empty file. */
  ifEmpty: string;
  /** Keys whose value is text even if it looks like a number, as `version: 1.10` does. */
  textKeys?: readonly string[];
}

export interface Problem {
  /** The keys and list positions that lead to it. */
  path: PropertyKey[];
  message: string;
}

const KINDS: Partial<Record<string, string>> = {
  number: 'a number',
  int: 'a whole number',
  string: 'text',
  tuple: 'a pair in brackets, such as [47.3985, 8.5456]',
  array: 'a list, with a dash before each item',
  object: 'a group of `key: value` lines',
  record: 'a group of `key: value` lines',
};

/** `issue` must come from a parse with `reportInput`. */
export function describeIssue(issue: z.core.$ZodIssue, kind: YamlKind): Problem {
  const { path } = issue;
  const name = path.length === 0 ? `the ${kind.noun}` : z.core.toDotPath(path);
  const mustBe = (wanted: string) => ({ path, message: `${name} must be ${wanted}, ${but(issue.input)}` });

  switch (issue.code) {
    case 'unrecognized_keys':
      return unknownKey(path, issue.keys[0] ?? '', kind);
    case 'invalid_type':
      return mustBe(KINDS[issue.expected] ?? issue.expected);
    case 'too_small':
      if (issue.origin === 'string') return mustBe('text');
      if (issue.origin === 'array') return { path, message: `${name} needs at least ${issue.minimum} items` };
      return mustBe(`${issue.inclusive ? 'at least' : 'over'} ${issue.minimum}`);
    case 'too_big':
      if (issue.origin === 'array' || issue.origin === 'string') {
        const unit = issue.origin === 'array' ? 'items' : 'characters';
        return { path, message: `${name} may have at most ${issue.maximum} ${unit}` };
      }
      return mustBe(`at most ${issue.maximum}`);
    case 'invalid_value':
      if (isVersionKey(name) && Number(issue.input) > Number(issue.values[0])) {
        return { path, message: `version ${Number(issue.input)} needs a newer baudguard; upgrade it` };
      }
      return mustBe(`${issue.values.length > 1 ? 'one of ' : ''}${issue.values.join(', ')}`);
    case 'invalid_union':
      return mustBe(issue.message.replace(/^expected /, ''));
    case 'invalid_key':
      return { path, message: `${name}: ${issue.issues[0]?.message ?? issue.message}` };
    default:
      return { path, message: `${name}: ${issue.message}` };
  }
}

export const isVersionKey = (key: unknown): boolean => key === 'version' || key === 'format_version';

function but(value: unknown): string {
  if (value === undefined) return 'but is missing';
  if (value === null || value === '') return 'but is empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'not a list' : 'not a group of keys';
  return `not ${typeof value === 'number' ? value : JSON.stringify(value).slice(0, 60)}`;
}

function unknownKey(section: PropertyKey[], key: string, kind: YamlKind): Problem {
  const problem = (advice: string) => ({
    path: [...section, key],
    message: `${/^[\w.-]{1,60}$/.test(key) ? key : JSON.stringify(key.slice(0, 60))} is not a setting${advice}`,
  });
  const settings = settingsOf(z.toJSONSchema(kind.schema, { unrepresentable: 'any' }), []);
  const here = section.filter((step) => typeof step === 'string').join();
  const isHere = (setting: Setting) => setting.section.join() === here;
  if (!settings.some(isHere)) return problem(' of a link, which has an id and a url');

  const [nearest] = settings
    .map((setting) => ({ ...setting, distance: distanceTo(setting.key, key.toLowerCase().slice(0, 60)) }))
    .filter(({ distance }) => distance <= Math.max(2, key.length / 3))
    .sort((a, b) => a.distance - b.distance || Number(isHere(b)) - Number(isHere(a)));
  if (!nearest) return problem(`; ${kind.reference} lists them all`);
  if (isHere(nearest)) return problem(`; did you mean ${nearest.key}?`);
  const place = nearest.section.length > 0 ? `indented under ${nearest.section.join('.')}` : 'not indented';
  return problem(` here; did you mean ${nearest.key}, ${place}?`);
}

function settingsOf(schema: z.core.JSONSchema._JSONSchema, section: string[]): Setting[] {
  if (typeof schema !== 'object') return [];
  if (schema.items && !Array.isArray(schema.items)) return settingsOf(schema.items, section);
  const listedKeys = (typeof schema.propertyNames === 'object' && schema.propertyNames.enum) || [];
  return [
    ...listedKeys.map((key) => ({ section, key: String(key) })),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, child]) => [
      { section, key },
      ...settingsOf(child, [...section, key]),
    ]),
  ];
}

interface Setting {
  section: string[];
  key: string;
}

/** Levenshtein's distance, except that a setting's start, such as its name without the unit, is near. */
function distanceTo(setting: string, typed: string): number {
  if (setting.startsWith(`${typed}_`)) return 1;
  let row = Array.from({ length: typed.length + 1 }, (_, index) => index);
  for (let i = 0; i < setting.length; i += 1) {
    const next = [i + 1];
    for (let j = 0; j < typed.length; j += 1) {
      const substitution = (row[j] ?? 0) + (setting[i] === typed[j] ? 0 : 1);
      next.push(Math.min(substitution, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[typed.length] ?? 0;
}
