// Flight records of the real kernel, flown in the rig.
import { Kernel } from '../../src/kernel/kernel.js';
import { FlightLog } from '../../src/record/flight-log.js';
import { LINKS } from '../kernel/rig.js';
import { scratchDirectory } from '../record/flight.js';

/**
 * Writes what the rig has recorded, or `records` in its place. `lose` is a range of records that the
 * recorder drops, and owns up to. With `rotateAt`, the result is a second file that begins at that record.
 * Other options are `FlightLog.open`'s.
 */
export async function recordOf(
  rig,
  { records = rig.records, lose = [], rotateAt = NaN, ...options } = {},
): Promise<string> {
  const log = await FlightLog.open({
    directory: scratchDirectory(),
    config: rig.config,
    links: LINKS,
    snapshot: new Kernel(rig.config, LINKS).snapshot(),
    onProblem: (message) => {
      throw new Error(message);
    },
    ...options,
  });
  const [from, to] = lose;
  records.forEach((record, index) => {
    const stamps = { first_stamp_ns: record.timeNs, last_stamp_ns: record.timeNs };
    if (index === rotateAt) log.startFile('unread');
    if (index === from) log.markGap({ cause: 'queue_full', records_lost: to - from, ...stamps });
    if (!(index >= from && index < to)) log.write(record);
  });
  await log.close();
  return log.path;
}

/** Each kind of violation in a report once, as `PROPERTY kind`. */
export function kindsIn(report): string[] {
  const kinds = Object.entries(report.properties).flatMap(([name, { violations }]) =>
    violations.map(({ kind }) => `${name} ${kind}`),
  );
  return [...new Set(kinds)];
}
