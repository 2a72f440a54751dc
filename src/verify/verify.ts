import { isDrifting, violationsUnderDrift } from './baud.js';
import type { BaudViolation } from './baud.js';
import type { Cycle } from './cycles.js';
import { checkOptions, chooseParameters } from './options.js';
import type { BaudOptions, VerifyOptions } from './options.js';
import { readCycles } from './read-cycles.js';
import type { BaudReport, Doubt, LogReport, Verdict } from './report.js';

const NO_CYCLES: Doubt = { kind: 'no_cycles', message: 'the log has no cycles', count: 1 };
const NOT_ENFORCED: Doubt = {
  kind: 'not_enforced',
  message: 'it was recorded under --monitor, so its decisions were not enforced',
  count: 1,
};

/**
 * Checks BAUD-v1 on a flight record of baudguard's or Project Ghost's. Rejects only for a bad option, or
 * for a file that is missing, is not MCAP or is of a newer format.
 *
 * ```ts
 * const { holds, violations } = await verifyBaud('logs/flight-000001.mcap');
 * ```
 */
export async function verifyBaud(path: string, options: BaudOptions = {}): Promise<BaudReport> {
  return (await verifyLog(path, options)).properties['BAUD-v1'];
}

/** Everything that `baudguard verify --json` prints. */
export async function verifyLog(path: string, options: VerifyOptions = {}): Promise<LogReport> {
  checkOptions(options);
  let cyclesTotal = 0;
  let cyclesDrifting = 0;
  let firstDrifting: Cycle | undefined;
  const violations: BaudViolation[] = [];

  const reading = await readCycles(path, (cycle, settings) => {
    const { min_outcomes: m, downgrade_threshold: k } = chooseParameters(options, settings?.config.baud);
    cyclesTotal++;
    if (!isDrifting(cycle, m, k)) return;
    cyclesDrifting++;
    firstDrifting ??= cycle;
    violations.push(...violationsUnderDrift(cycle));
  });

  const parameters = chooseParameters(options, reading.settings?.config.baud);
  const enforced = reading.settings?.enforced ?? true;
  const doubts = [...reading.doubts];
  if (cyclesTotal === 0) doubts.push({ ...NO_CYCLES });
  if (!enforced) doubts.push({ ...NOT_ENFORCED });
  const verdict = judge(violations, doubts);

  return {
    verdict,
    truncated: reading.truncated,
    complete: !reading.truncated && reading.doubts.length === 0,
    sealed: 'absent',
    enforced,
    parameters,
    doubts,
    properties: {
      'BAUD-v1': {
        property_version: 'BAUD-v1',
        holds: verdict === 'holds',
        verdict,
        mcap_sha256: reading.sha256,
        min_outcomes: parameters.min_outcomes,
        downgrade_threshold: parameters.downgrade_threshold,
        cycles_total: cyclesTotal,
        cycles_precondition_held: cyclesDrifting,
        first_precondition_cycle: firstDrifting?.index ?? null,
        first_precondition_cycle_stamp_sim_ns: firstDrifting ? String(firstDrifting.stampNs) : null,
        violations,
      },
    },
  };
}

/** One counterexample refutes a property, whatever else is wrong with the log. */
function judge(violations: readonly BaudViolation[], doubts: readonly Doubt[]): Verdict {
  if (violations.length > 0) return 'violated';
  return doubts.length > 0 ? 'inconclusive' : 'holds';
}
