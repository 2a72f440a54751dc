import { OPENING_TOPIC } from '../record/format.js';
import { readPublicKey } from '../record/keys.js';
import { type ReadEvent, readMcap } from '../record/mcap-reader.js';
import { DOUBTS, Doubts } from './doubts.js';
import { Judge } from './judge.js';
import { type BaudOptions, checkOptions, type VerifyOptions } from './options.js';
import type { BaudReport } from './properties/baud.js';
import type { Tally } from './properties/property.js';
import { LogReader } from './reading/log-reader.js';
import type { LogReport, PropertyReport, Verdict } from './report.js';
import { chooseTerms } from './terms.js';

type End = Extract<ReadEvent, { type: 'end' }>;

/**
 * Checks BAUD on a flight record of baudguard's or Project Ghost's: version 2 for a default flight, and
 * version 1 for one with `hold: level`, as `property_version` says. Rejects only for a bad option, or for a file that is missing, is not MCAP or is
 * of a format that is not read.
 *
 * ```ts
 * const { holds, violations } = await verifyBaud('logs/flight-000001.mcap');
 * ```
 */
export async function verifyBaud(path: string, options: BaudOptions = {}): Promise<BaudReport> {
  const { properties, baud_version } = await verifyLog(path, options);
  return properties[baud_version] as BaudReport;
}

/** Everything that `baudguard verify --json` prints, from one pass over the file. */
export async function verifyLog(path: string, options: VerifyOptions = {}): Promise<LogReport> {
  checkOptions(options);
  const publicKey = options.publicKey === undefined ? undefined : await readPublicKey(options.publicKey);
  const doubts = new Doubts();

  // The terms depend on the log's opening, so the judge is made when it is first needed.
  let judge: Judge | undefined;
  let wire: typeof import('./wire/audit.js') | undefined;
  function seated(policyId?: string): Judge {
    if (judge) return judge;
    const terms = chooseTerms(options, reader, policyId);
    const flown = terms.opening?.analysis || terms.compat ? undefined : terms.opening;
    return (judge = new Judge(
      terms,
      doubts,
      flown && wire && new wire.WireAudit(flown, terms.baudVersion, doubts),
    ));
  }
  const reader: LogReader = new LogReader(path, options.compat !== undefined, doubts, {
    cycle: (cycle) => seated(cycle.assessment.adjustment_policy_id).cycle(cycle),
    frame: (frame) => reader.opening && seated().frame(frame),
    governance: (record, timeNs) => reader.opening && seated().governance(record, timeNs),
    loss: () => reader.opening && seated().loss(),
  });

  for await (const event of readMcap(path, { publicKey })) {
    // MAVLink's definitions are slow to load, and a log without an opening has no frames to read.
    if (!wire && event.type === 'messages' && event.messages.some(({ topic }) => topic === OPENING_TOPIC)) {
      wire = await import('./wire/audit.js');
    }
    reader.take(event);
    if (event.type !== 'end') continue;
    if (publicKey && event.seal.status === 'absent') {
      doubts.add('not_sealed', 'a public key was given, but the log has no seals');
    }
    return reportOn(seated(), doubts, event);
  }
  throw new Error('the reader gave no end');
}

function reportOn(judge: Judge, { list: doubts }: Doubts, { truncated, sha256, seal }: End): LogReport {
  const { onRecord, onWire } = judge.conclude();
  const { parameters, opening, baudVersion, compat } = judge.terms;
  const isAltered = seal.status === 'broken';
  const isSpoilt = isAltered || doubts.some(({ kind }) => DOUBTS[kind].spoils);
  // BAUD speaks of what the vehicle was told, and then the records that it was checked on don't show that.
  const wireDiffers = onWire.some(({ violationCount }) => violationCount > 0);

  const properties = [...onRecord, ...onWire].map((tally: Tally): PropertyReport => {
    const { name, claim } = tally.claim;
    const verdict = verdictOf(tally.violationCount > 0, isSpoilt || (wireDiffers && name === baudVersion));
    return {
      property_version: name,
      claim,
      holds: verdict === 'holds',
      verdict,
      mcap_sha256: sha256,
      ...parameters,
      cycles_total: judge.cycles,
      cycles_precondition_held: tally.preconditionHeld,
      first_precondition_cycle: tally.first?.index ?? null,
      first_precondition_cycle_stamp_sim_ns: tally.first?.stampNs.toString() ?? null,
      ...tally.figures,
      violation_count: tally.violationCount,
      violations: tally.violations,
    };
  });

  return {
    verdict: verdictOf(
      isAltered || properties.some(({ verdict }) => verdict === 'violated'),
      doubts.length > 0,
    ),
    truncated,
    complete: !truncated && !isAltered && !doubts.some(({ kind }) => DOUBTS[kind].incomplete),
    sealed: seal.status,
    enforced: opening?.enforced ?? true,
    analysis: opening?.analysis ?? false,
    baud_version: baudVersion,
    compat: compat ? 'ghost' : null,
    mcap_sha256: sha256,
    cycles_total: judge.cycles,
    parameters,
    logged_parameters: opening?.config.baud ?? null,
    seal,
    doubts,
    excursion_count: judge.wire?.track.excursionCount ?? 0,
    excursions: judge.wire?.track.excursions ?? [],
    properties: Object.fromEntries(properties.map((property) => [property.property_version, property])),
  };
}

/** One counterexample refutes a property, whatever else is wrong with the log. */
function verdictOf(isRefuted: boolean, isInDoubt: boolean): Verdict {
  if (isRefuted) return 'violated';
  return isInDoubt ? 'inconclusive' : 'holds';
}
