import { inspect } from 'node:util';
import { UsageError } from '../schema/usage-error.js';

export interface BaudOptions {
  /** M, 0 or more. By default the log's own, or else 4. */
  minOutcomes?: number;
  /** K, 1 or more. By default the log's own, or else 2. */
  downgradeThreshold?: number;
  /** W, 0 or more. By default the log's own, or else 32. */
  maxHistory?: number;
}

export interface VerifyOptions extends BaudOptions {
  /** F, from 0 to 1. By default 1, which no log exceeds. */
  maxFireFraction?: number;
  /** Judges by Project Ghost's five properties, as Ghost defines them, and recomputes nothing. */
  compat?: 'ghost';
  /** The file of the public key that must have sealed the log. */
  publicKey?: string;
}

type Rule = [expected: string, accepts: (value: unknown) => boolean];

const wholeNumber = (lowest: number): Rule => [
  `a whole number, ${lowest} or more`,
  (value) => typeof value === 'number' && Number.isSafeInteger(value) && value >= lowest,
];

const RULES: Record<keyof VerifyOptions, Rule> = {
  minOutcomes: wholeNumber(0),
  downgradeThreshold: wholeNumber(1),
  maxHistory: wholeNumber(0),
  maxFireFraction: ['a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1],
  compat: ['ghost', (value) => value === 'ghost'],
  publicKey: ['the path of a file', (value) => typeof value === 'string' && value !== ''],
};

/** A misspelt option is refused, or the log would be judged by other numbers than the caller meant. */
export function checkOptions(
  options: unknown,
  spell = (name: string) => name,
): asserts options is VerifyOptions {
  if (typeof options !== 'object' || options === null) throw new UsageError('options must be an object');
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(RULES, name)) {
      throw new UsageError(`${name} is not an option; the options are ${Object.keys(RULES).join(', ')}`);
    }
    const [expected, accepts] = RULES[name as keyof VerifyOptions];
    if (value === undefined || accepts(value)) continue;
    throw new UsageError(
      `${spell(name)} must be ${expected}, not ${inspect(value, { breakLength: Infinity })}`,
    );
  }
}
