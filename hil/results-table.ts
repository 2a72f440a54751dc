// The table of results that `--table` writes.
import { AUTOPILOTS, type Autopilot } from './firmware/firmware.js';
import { markdownTable, writeResults } from './results-file.js';
import type { Result } from './runner.js';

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
  'from the request to the descent': 'sinks after',
  'from the fault to Land': 'Land after',
  'from the switch to the mode': 'switch acts in',
  'distance in the next 12 s': 'stops in',
  'distance in the next 6 s': 'flies on',
  'margin to the zone': 'margin',
  'height lost': 'sinks',
  "timings that end in the pilot's mode": "pilot's mode in",
  'timings in which it was overridden': 'overridden in',
  'longest time overridden': 'for at most',
  'longest from the switch until its mode stands': 'stands within',
  'distance from the cut to a stop': 'stops in',
  'sink rate at touchdown': 'touchdown',
  'greatest height': 'highest',
  'from the kill to disarming': 'disarmed in',
};

const LEGEND =
  'One flight a cell. "Heading" and "height" are the largest change in the hold, and "from" and "to" the speeds at its start and end.';

export function writeTable(path: string, results: readonly Result[], summary: string): void {
  writeResults(path, 'npm run hil', [summary, LEGEND, table(results)]);
}

function table(results: readonly Result[]): string {
  const on = (autopilot: Autopilot): Result[] => results.filter((result) => result.autopilot === autopilot);
  const heads = AUTOPILOTS.map((autopilot) => `${TITLES[autopilot]} ${on(autopilot)[0]?.firmware ?? ''}`);
  const rows = [...new Set(results.map(({ scenario }) => scenario))].map((name) => [
    `\`${name}\``,
    ...AUTOPILOTS.map((autopilot) => cell(on(autopilot).find(({ scenario }) => scenario === name))),
  ]);
  return markdownTable(['Scenario', ...heads], rows);
}

function cell(result: Result | undefined): string {
  if (!result) return 'not flown';
  const figures = result.checks.flatMap(({ name, measured, passed }) => {
    if (!passed) return `**${name} ${measured}**`;
    return HEADLINES[name] === undefined ? [] : `${HEADLINES[name]} ${measured}`;
  });
  return [result.passed ? 'pass' : '**FAIL**', ...figures, result.error ?? []].flat().join(', ');
}
