import type { BaudViolation } from './baud.js';
import type { BaudReport, Doubt, LogReport } from './report.js';

const MAX_LISTED_VIOLATIONS = 20;

/** The report as a person reads it, without a final newline. The first line is the verdict. */
export function describeVerdict(report: LogReport): string {
  const baud = report.properties['BAUD-v1'];
  const details = [...describeViolations(baud.violations), ...report.doubts.map(describeDoubt)];
  if (baud.holds) details.push(describePrecondition(baud));
  if (report.truncated) details.push('The log is cut at its end. Only what survives was judged.');
  details.push(`sha256 ${baud.mcap_sha256}`);
  return [headline(baud), ...details.map((line) => `  ${line}`)].join('\n');
}

function headline(baud: BaudReport): string {
  const counts = [
    `M=${baud.min_outcomes}`,
    `K=${baud.downgrade_threshold}`,
    `${baud.cycles_precondition_held}/${baud.cycles_total} cycles under drift`,
  ];
  const { length } = baud.violations;
  if (length > 0) counts.push(length === 1 ? '1 violation' : `${length} violations`);
  return `${baud.property_version}: ${baud.verdict.toUpperCase()}  (${counts.join(', ')})`;
}

function describePrecondition(baud: BaudReport): string {
  const stampNs = baud.first_precondition_cycle_stamp_sim_ns;
  if (stampNs === null) return 'No cycle met the precondition, so there was nothing to check.';
  return `Drift was first seen in cycle ${String(baud.first_precondition_cycle)}, at ${seconds(stampNs)}.`;
}

function describeViolations(violations: readonly BaudViolation[]): string[] {
  const lines = violations.slice(0, MAX_LISTED_VIOLATIONS).map((violation) => {
    const { cycle_index, cycle_stamp_sim_ns, kind, observed } = violation;
    const bad = observed.count_beyond_3_std + observed.count_beyond_5_std;
    const drift = `${bad} of ${observed.outcomes_considered} outcomes beyond 3 sigma`;
    return `cycle ${cycle_index} at ${seconds(cycle_stamp_sim_ns)}: ${kind}: ${drift}, but ${fault(violation)}`;
  });
  const unlisted = violations.length - lines.length;
  return unlisted > 0 ? [...lines, `and ${unlisted} more; --json lists them all`] : lines;
}

function fault({ kind, observed }: BaudViolation): string {
  switch (kind) {
    case 'adjusted_level_known':
      return 'the level stayed known';
    case 'missing_actuation_record':
      return 'no actuation was recorded';
    case 'decision_kind_proceed':
      return 'the decision was proceed';
    case 'unsafe_actuator_reason':
      // Quoted, because the text comes from the file and may hold a newline or an escape code.
      return `a command was sent as ${JSON.stringify(observed.actuation_reason?.slice(0, 64))}`;
  }
}

function describeDoubt({ message, count }: Doubt): string {
  const more = count > 1 ? ` (and ${count - 1} more of this kind)` : '';
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}${more}.`;
}

function seconds(stampNs: string): string {
  return `${(Number(stampNs) / 1e9).toFixed(3)} s`;
}
