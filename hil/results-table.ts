// The table of results in docs/firmware.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { UsageError } from '../src/schema/usage-error.js';
import { AUTOPILOTS, type Autopilot } from './firmware/firmware.js';
import type { Result } from './runner.js';

const MARKED = /(<!-- results -->).*(<!-- end of results -->)/s;
const TITLES: Record<Autopilot, string> = { px4: 'PX4', ardupilot: 'ArduCopter' };

/** The figures that the table shows, and their short names. A failed check is always shown. */
const HEADLINES: Partial<Record<string, string>> = {
  'parameters that the operator downloaded': 'parameters',
  'agent frames that arrived byte for byte': 'identical frames',
  'error of the landing, 10 m from the start': 'landing error',
  'position rate before the next request for 4 Hz': 'position rate',
  'from the fault to the hold': 'hold after',
  'heading change in the hold': 'heading',
  'height change in the hold': 'height',
  'from the fault to touchdown': 'lands away',
  'yaw rate after 3 s of the hold': 'yaw rate',
  'speed at the start of the hold': 'from',
  'speed at its end': 'to',
  'speed 5 s after the recovery': 'back at',
  'frames that the agent sent': 'frames sent',
  'from the request to Land': 'Land after',
  'from the fault to Land': 'Land after',
  'from the switch to the mode': 'switch acts in',
  'distance in the next 12 s': 'stops in',
  'sink rate at touchdown': 'touchdown',
  'greatest height': 'highest',
  'from the kill to disarming': 'disarmed in',
};

export function requireMarks(path: string): void {
  let page: string;
  try {
    page = readFileSync(path, 'utf8');
  } catch {
    throw new UsageError(`--table: cannot read ${path}`);
  }
  if (!MARKED.test(page))
    throw new UsageError(`--table: ${path} lacks <!-- results --> and <!-- end of results -->`);
}

export async function rewriteTable(path: string, results: readonly Result[], summary: string): Promise<void> {
  const page = readFileSync(path, 'utf8').replace(MARKED, (_all, start: string, end: string) =>
    [start, summary, table(results), end].join('\n\n'),
  );
  writeFileSync(path, await format(page, { ...(await resolveConfig(path)), parser: 'markdown' }));
}

function table(results: readonly Result[]): string {
  const on = (autopilot: Autopilot): Result[] => results.filter((result) => result.autopilot === autopilot);
  const heads = AUTOPILOTS.map((autopilot) => `${TITLES[autopilot]} ${on(autopilot)[0]?.firmware ?? ''}`);
  const rows = [...new Set(results.map(({ scenario }) => scenario))].map((name) => [
    `\`${name}\``,
    ...AUTOPILOTS.map((autopilot) => cell(on(autopilot).find(({ scenario }) => scenario === name))),
  ]);
  return [['Scenario', ...heads], ['-', '-', '-'], ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}

function cell(result: Result | undefined): string {
  if (!result) return 'not flown';
  const figures = result.checks.flatMap(({ name, measured, passed }) => {
    if (!passed) return `**${name} ${measured}**`;
    return HEADLINES[name] === undefined ? [] : `${HEADLINES[name]} ${measured}`;
  });
  return [result.passed ? 'pass' : '**FAIL**', ...figures, result.error ?? []].flat().join(', ');
}
