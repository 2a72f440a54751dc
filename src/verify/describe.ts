// The report as a person reads it.
import { isDeepStrictEqual } from 'node:util';
import { describeSeal } from '../record/seal-report.js';
import { DOUBTS } from './doubts.js';
import type { Doubt, Excursion, LogReport, Parameters, PropertyReport, Violation } from './report.js';
import { describeDepth, describeHolder } from './track/wording.js';
import { seconds } from './wording.js';

const MAX_LISTED_VIOLATIONS = 10;

export interface Answer {
  answer: 'yes' | 'no' | 'cannot tell';
  /** In whole sentences. */
  text: string;
}

const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.?$/, '.')}`;
const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

function describeDoubt({ message, count }: Doubt): string {
  return sentence(count > 1 ? `${message} (and ${count - 1} more of this kind)` : message);
}

function rulesAnswer(report: LogReport): Answer {
  const broken = Object.values(report.properties).filter(({ verdict }) => verdict === 'violated');
  const doubts = report.doubts.filter(({ kind }) => kind !== 'not_sealed');
  const remarks = doubts.filter(({ kind }) => !DOUBTS[kind].incomplete).map(describeDoubt);
  if (broken.length > 0) {
    const count = broken.reduce((sum, { violation_count }) => sum + violation_count, 0);
    const names = broken.map(({ property_version }) => property_version).join(', ');
    return { answer: 'no', text: [`${counted(count, 'violation')} of ${names}.`, ...remarks].join(' ') };
  }
  if (remarks.length > 0) return { answer: 'cannot tell', text: remarks.join(' ') };
  if (doubts.length > 0 || report.sealed === 'broken') {
    return { answer: 'cannot tell', text: 'No violation was found, but the record cannot be relied on.' };
  }
  const cycles = counted(report.cycles_total, 'cycle');
  return {
    answer: 'yes',
    text: `No violation in ${report.truncated ? `the ${cycles} that survive` : cycles}.`,
  };
}

function completeAnswer({ complete, truncated, doubts }: LogReport): Answer {
  if (complete) return { answer: 'yes', text: 'Nothing is cut off, damaged or missing.' };
  const faults = doubts.filter(({ kind }) => DOUBTS[kind].incomplete).map(describeDoubt);
  if (truncated) faults.unshift('The log is cut at its end. Only what survives was judged.');
  if (faults.length > 0) return { answer: 'no', text: faults.join(' ') };
  return { answer: 'cannot tell', text: 'A broken seal could hide missing records.' };
}

function unalteredAnswer({ seal, doubts }: LogReport): Answer {
  const answers = { valid: 'yes', broken: 'no', absent: 'cannot tell' } as const;
  const unmet = doubts.find(({ kind }) => kind === 'not_sealed');
  const text = unmet ? describeDoubt(unmet) : sentence(describeSeal(seal));
  const isUnconfirmed = seal.status === 'valid' && !seal.confirmed;
  const proviso = isUnconfirmed
    ? " Anyone can seal a file afresh, so check that this is the vehicle's key."
    : '';
  return { answer: answers[seal.status], text: text + proviso };
}

/** Whether the rules held, whether the record is complete, and whether it is unaltered. */
export function threeAnswers(report: LogReport): Record<'rules' | 'complete' | 'unaltered', Answer> {
  return { rules: rulesAnswer(report), complete: completeAnswer(report), unaltered: unalteredAnswer(report) };
}

const describeParameters = ({ min_outcomes, downgrade_threshold, max_history }: Parameters) =>
  `M=${min_outcomes}, K=${downgrade_threshold}, W=${max_history}`;

function describeContext(report: LogReport): string[] {
  const { parameters, logged_parameters: logged, baud_version: version } = report;
  const judged = `Judged with ${describeParameters(parameters)}`;
  const differs = logged && !isDeepStrictEqual(logged, parameters);
  return [
    report.analysis &&
      'This is an analysis of a recorded flight: its decisions were judged, but not enforced.',
    report.compat
      ? "Judged by Project Ghost's definitions, which believe the log's labels."
      : `${report.analysis ? 'Analysed' : 'Flown'} under ${version}${version === 'BAUD-v2' ? ', which allows the steady hold' : ''}.`,
    differs ? `${judged}, though flown with ${describeParameters(logged)}.` : `${judged}.`,
  ].filter((line) => line !== false);
}

function describeViolation({ cycle_index: index, stamp_ns: stampNs, kind, message }: Violation): string {
  const cycle = index === null ? 'before the first cycle,' : `cycle ${index}`;
  return `${stampNs === null ? '' : `${cycle} at ${seconds(stampNs)}: `}${kind}: ${message}`;
}

function describeCounts(property: PropertyReport): string {
  const { cycles_precondition_held: checked, cycles_total: total, fire_fraction: fraction } = property;
  const excuses = Object.entries(property.cycles_excused ?? {});
  const counts = excuses.map(([why, count]) => `${count} excused: ${why.replaceAll('_', ' ')}`);
  if (fraction !== undefined) {
    counts.unshift(`drift in ${checked} of ${total} cycles, bound ${String(property.max_fire_fraction)}`);
  } else {
    counts.unshift(checked === 0 ? 'no cycle to check' : `${checked} of ${total} cycles checked`);
  }
  if (property.violation_count > 0) counts.push(counted(property.violation_count, 'violation'));
  return counts.join('; ');
}

function describeProperty(property: PropertyReport): string[] {
  const listed = property.violations.slice(0, MAX_LISTED_VIOLATIONS).map(describeViolation);
  const unlisted = property.violation_count - listed.length;
  if (unlisted > 0) listed.push(`and ${unlisted} more; see --json`);
  return [
    `${property.property_version}: ${property.verdict.toUpperCase()}  (${describeCounts(property)})`,
    `  ${property.claim}`,
    ...listed.map((line) => `  - ${line}`),
  ];
}

function describeExcursion(excursion: Excursion): string {
  const { start_ns: startNs, end_ns: endNs, violation } = excursion;
  const when = `from ${seconds(startNs)}${endNs === null ? ' on' : ` to ${seconds(endNs)}`}`;
  const weight = violation ? 'A violation.' : 'No violation.';
  return `  - ${when}: up to ${describeDepth(excursion)}. ${describeHolder(excursion)} ${weight}`;
}

function describeTrack({ excursions, excursion_count: count }: LogReport): string[] {
  if (count === 0) return [];
  const listed = excursions.slice(0, MAX_LISTED_VIOLATIONS).map(describeExcursion);
  if (count > listed.length) listed.push(`  - and ${count - listed.length} more; see --json`);
  return ['', `The track entered a zone or left a fence ${counted(count, 'time')}:`, ...listed];
}

/** The verdict on the first line, then the three answers. With no final newline. */
export function summariseVerdict(report: LogReport): string {
  const { rules, complete, unaltered } = threeAnswers(report);
  const line = (question: string, { answer, text }: Answer) =>
    `  ${question.padEnd(20)}${sentence(answer)} ${text}`;
  return [
    `Verdict: ${report.verdict.toUpperCase()}`,
    line('Rules held?', rules),
    line('Record complete?', complete),
    line('Record unaltered?', unaltered),
  ].join('\n');
}

/** The summary, then each property. With no final newline. */
export function describeVerdict(report: LogReport): string {
  return [
    summariseVerdict(report),
    ...describeTrack(report),
    '',
    ...Object.values(report.properties).flatMap(describeProperty),
    '',
    describeContext(report).join(' '),
    `sha256 ${report.mcap_sha256}`,
  ].join('\n');
}
