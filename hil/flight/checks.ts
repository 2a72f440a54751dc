import { z } from 'zod';

export const checkSchema = z.object({
  name: z.string(),
  measured: z.string(),
  /** Empty for a figure that is only reported. */
  limit: z.string(),
  passed: z.boolean(),
});
export type Check = z.infer<typeof checkSchema>;

type Unit = 's' | 'm' | 'm/s' | '°' | '°/s' | 'Hz' | '×' | '';

/** A flight's figures. A failed check does not end the flight, and NaN fails every limit. */
export class Checks {
  readonly all: Check[] = [];

  atMost(name: string, value: number, limit: number, unit: Unit = ''): void {
    this.all.push({
      name,
      measured: spell(value, unit),
      limit: `≤ ${spell(limit, unit)}`,
      passed: value <= limit,
    });
  }

  atLeast(name: string, value: number, limit: number, unit: Unit = ''): void {
    this.all.push({
      name,
      measured: spell(value, unit),
      limit: `≥ ${spell(limit, unit)}`,
      passed: value >= limit,
    });
  }

  equal<T extends string | number | boolean | null>(
    name: string,
    value: T | readonly T[],
    wanted: T | readonly T[],
  ): void {
    const [measured, limit] = [value, wanted].map((item) => [item].flat().join(', ') || 'none') as [
      string,
      string,
    ];
    this.all.push({ name, measured, limit, passed: measured === limit });
  }

  /** Expects an empty list, and names what it finds instead. */
  none(name: string, found: readonly { name: string }[]): void {
    this.equal(name, [...new Set(found.map((item) => item.name))], []);
  }

  report(name: string, value: number | string, unit: Unit = ''): void {
    this.all.push({
      name,
      measured: typeof value === 'string' ? value : spell(value, unit),
      limit: '',
      passed: true,
    });
  }
}

function spell(value: number, unit: Unit): string {
  return `${Number(value.toFixed(2))}${/^[a-z]/i.test(unit) ? ' ' : ''}${unit}`;
}
