// The verifier's answers, reworded for a reader who doesn't program. The answers themselves are its own.
import { threeAnswers } from '../../../verify/describe.js';
import { DOUBTS } from '../../../verify/doubts.js';
import type { LogReport } from '../../../verify/report.js';
import type { FlightSummary } from '../summary.js';
import { counted } from '../../../wording/figures.js';

export interface Answer {
  question: string;
  answer: 'yes' | 'no' | 'not yet' | 'cannot tell';
  text: string;
}

export function fourAnswers(flight: FlightSummary, report: LogReport): Answer[] {
  const { rules, complete, unaltered } = threeAnswers(report);
  return [
    { question: 'Did the rules hold?', answer: rules.answer, text: rulesText(report) },
    {
      question: 'Is the record complete?',
      answer: isStillGrowing(flight, report) ? 'not yet' : complete.answer,
      text: completeText(flight, report),
    },
    { question: 'Is the record unaltered?', answer: unaltered.answer, text: sealText(report) },
    { question: 'Was the guard in charge?', ...enforcement(flight, report) },
  ];
}

function rulesText(report: LogReport): string {
  const violations = Object.values(report.properties).reduce((sum, each) => sum + each.violation_count, 0);
  if (violations > 0) return `Checking the record found ${counted(violations, 'violation')}.`;
  if (report.cycles_total === 0) return 'There is no decision to check.';
  if (report.sealed === 'broken') return 'No violation shows, but the record may have been changed.';
  if (!report.enforced) return 'No violation shows, but the decisions were not carried out.';
  if (threeAnswers(report).rules.answer !== 'yes') return 'No violation shows, but the record leaves doubt.';
  const limit = report.excursion_count > 0 ? ' The track crossed a limit all the same.' : '';
  return `The guard made ${counted(report.cycles_total, 'decision')}. Each was checked, and none broke a rule.${limit}`;
}

const isStillGrowing = ({ isOpen }: FlightSummary, { doubts, sealed }: LogReport) =>
  isOpen && sealed !== 'broken' && !doubts.some(({ kind }) => DOUBTS[kind].incomplete);

function completeText(flight: FlightSummary, report: LogReport): string {
  if (report.complete) return 'It runs to its proper end, with nothing missing.';
  if (isStillGrowing(flight, report)) return 'It was still being recorded. What came later is not in it yet.';
  if (report.truncated && !flight.isOpen)
    return 'It is cut off, as a loss of power would leave it. What came later is not known.';
  if (threeAnswers(report).complete.answer === 'no') return 'Part of it is damaged or missing.';
  return 'With its seal broken, parts could have been removed.';
}

function sealText({ seal }: LogReport): string {
  if (seal.status === 'absent') return 'It carries no signature, so a change to it would not show.';
  if (seal.first_break?.cause === 'wrong_key') return 'It was not signed with the key that was given.';
  if (seal.first_break?.cause === 'damage') return 'Part of it is unreadable, by accident or on purpose.';
  if (seal.status === 'broken') return 'It was changed after it was signed.';
  if (seal.confirmed) return 'It was signed with the key that was given, and is unchanged since.';
  return 'It is unchanged since it was signed. Whose key signed it is unconfirmed.';
}

function enforcement({ opening }: FlightSummary, report: LogReport): Omit<Answer, 'question'> {
  if (report.analysis) return { answer: 'no', text: 'It judged the flight afterwards, from a log.' };
  if (!report.enforced)
    return { answer: 'no', text: 'It was in monitor mode, and let every command through.' };
  if (!opening)
    return { answer: 'cannot tell', text: 'The record does not say whether its decisions were carried out.' };
  return { answer: 'yes', text: 'It stood between the flying software, or “agent”, and the autopilot.' };
}
