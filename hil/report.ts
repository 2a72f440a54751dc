import type { Check } from './flight/checks.js';
import type { Result } from './runner.js';

const NAME_WIDTH = 58;
const MEASURED_WIDTH = 22;

/** Each figure, its limit, and whether it kept to it. */
export function describeChecks(checks: readonly Check[], error?: string): string[] {
  const rows = checks.map(({ name, measured, limit, passed }) => {
    const verdict = limit === '' ? '' : passed ? 'ok' : 'FAIL';
    return `  ${verdict.padEnd(4)} ${name.padEnd(NAME_WIDTH)} ${measured.padEnd(MEASURED_WIDTH)} ${limit}`.trimEnd();
  });
  if (error !== undefined) rows.push(`  FAIL ${error}`);
  return rows;
}

export function describeResult({
  scenario,
  autopilot,
  firmware,
  passed,
  wallS,
  checks,
  error,
  directory,
}: Result): string {
  const rows = describeChecks(checks, error);
  if (!passed) rows.push(`       see ${directory}`);
  const title = `${passed ? 'PASS' : 'FAIL'} ${scenario} on ${autopilot} ${firmware ?? ''} (${wallS} s)`;
  return [title, ...rows, ''].join('\n');
}

export function describeRun(results: readonly Result[], wallS: number): string {
  const failed = results.filter(({ passed }) => !passed);
  return [
    `${results.length - failed.length} of ${results.length} flights passed in ${Math.round(wallS)} s.`,
    ...failed.map(({ scenario, autopilot }) => `FAIL ${scenario} on ${autopilot}`),
  ].join('\n');
}
