import { inspect } from 'node:util';
import { UsageError } from '../schema/usage-error.js';
import type { Parameters } from './report.js';

export interface BaudOptions {
  /** M, 0 or more. By default the log's own, or else 4. */
  minOutcomes?: number;
  /** K, 1 or more. By default the log's own, or else 2. */
  downgradeThreshold?: number;
}

export interface VerifyOptions extends BaudOptions {
  /** W, 0 or more. By default the log's own, or else 32. */
  maxHistory?: number;
}

export const LOWEST: Required<VerifyOptions> = { minOutcomes: 0, downgradeThreshold: 1, maxHistory: 0 };

export function checkWholeNumber(name: string, value: unknown, lowest: number): number {
  if (typeof value === 'number' && Number.isSafeInteger(value) && value >= lowest) return value;
  const shown = inspect(value, { breakLength: Infinity });
  throw new UsageError(`${name} must be a whole number, ${lowest} or more, not ${shown}`);
}

/** A misspelt option is refused, or the log would be judged by other numbers than the caller meant. */
export function checkOptions(options: unknown): void {
  if (typeof options !== 'object' || options === null) throw new UsageError('options must be an object');
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(LOWEST, name)) {
      throw new UsageError(`${name} is not an option; the options are ${Object.keys(LOWEST).join(', ')}`);
    }
    if (value !== undefined) checkWholeNumber(name, value, LOWEST[name as keyof VerifyOptions]);
  }
}

export function chooseParameters(options: VerifyOptions, logged: Parameters | undefined): Parameters {
  return {
    min_outcomes: options.minOutcomes ?? logged?.min_outcomes ?? 4,
    downgrade_threshold: options.downgradeThreshold ?? logged?.downgrade_threshold ?? 2,
    max_history: options.maxHistory ?? logged?.max_history ?? 32,
  };
}
