import type { LogReport, PropertyReport } from '../../../verify/report.js';
import { trespassWords } from '../../../wording/areas.js';
import { count, counted, moment } from '../../../wording/figures.js';
import { plain, sentence } from '../../../wording/words.js';
import type { FlightSummary } from '../summary.js';
import { fourAnswers } from './answers.js';
import { excursionPanel, excursionsOf, worstExcursion } from './excursions.js';
import { endingWords, endsUnheard, fallWords, interventionWords, unconfirmedWords } from './flight-words.js';
import { flowSummary } from './flow-section.js';
import { type Content, type Html, html } from './html.js';
import { claimWords } from './rule-words.js';

const MAX_VIOLATIONS_EACH = 3;
export const VERDICT_TONES = { holds: 'yes', violated: 'no', inconclusive: 'unsure' } as const;
const ANSWER_LOOKS = {
  yes: ['yes', 'Yes'],
  no: ['no', 'No'],
  'not yet': ['neutral', 'Not yet'],
  'cannot tell': ['unsure', 'Cannot tell'],
} as const;

export function verdictSection(flight: FlightSummary, report: LogReport): Html {
  const cards = fourAnswers(flight, report).map(({ question, answer, text }) => {
    const [tone, word] = ANSWER_LOOKS[answer];
    return html`<div class="panel ${tone}">
      <h2>${question}</h2>
      <b>${word}</b>
      <p>${text}</p>
    </div>`;
  });
  return html`<div class="verdict ${toneOf(flight, report)}">
      <h1>${headline(flight, report)}</h1>
      ${summary(flight, report).map((text) => text && html`<p>${text}</p>`)}
    </div>
    ${excursionPanel(flight, report)}
    <div class="answers">${cards}</div>
    ${findings(flight, report)}`;
}

/** Rules that held say nothing good of a flight that strayed or was lost, so that must not look like a pass. */
function toneOf(flight: FlightSummary, report: LogReport): string {
  if (report.verdict !== 'holds') return VERDICT_TONES[report.verdict];
  if (report.analysis) return 'neutral';
  const isTroubled =
    worstExcursion(excursionsOf(flight, report)) ??
    flight.ending.fall ??
    flight.ending.silence ??
    (endsUnheard(flight) || unconfirmedWords(flight));
  return isTroubled ? 'unsure' : 'yes';
}

export function headline(flight: FlightSummary, report: LogReport): string {
  if (report.sealed === 'broken') return 'This record cannot be trusted: its seal is broken';
  const excursion = worstExcursion(excursionsOf(flight, report));
  const mishaps = [excursion && `vehicle went ${trespassWords(excursion)}`, fallWords(flight)];
  const mishap = mishaps.filter(Boolean).join(', and the ');
  if (report.verdict === 'violated') return `A safety rule was violated${mishap && `, and the ${mishap}`}`;
  if (mishap) return `The ${mishap}`;
  if (report.analysis) return 'An analysis of a flight that the guard did not fly';
  if (report.verdict === 'holds') {
    if (endsUnheard(flight)) return 'The safety rules held, but contact with the vehicle was lost';
    if (flight.ending.silence)
      return 'The safety rules held, but contact with the vehicle was lost for a time';
    if (unconfirmedWords(flight)) return 'The safety rules held, but an order was not confirmed';
    if (flight.isOpen) return 'The safety rules held so far. This flight is still being recorded';
    return report.truncated ? 'The safety rules held, as far as the record goes' : 'The safety rules held';
  }
  if (report.cycles_total === 0) return 'This record holds no flight to judge';
  if (!report.enforced) return 'The guard only watched this flight';
  return 'This record cannot show that the safety rules held';
}

/** As paragraphs. */
function summary(flight: FlightSummary, report: LogReport): string[] {
  if (report.sealed === 'broken')
    return ['This page shows what the file says now, which may not be what happened.'];
  if (flight.cycles === 0) return ['It has none of the decisions that the guard makes ten times a second.'];
  const caution = report.verdict === 'violated' ? "By the guard's own account, which may be wrong: " : '';
  return [
    caution + interventionWords(flight, report.enforced, report.complete ? '' : ' in what the record holds'),
    `${endingWords(flight)} ${unconfirmedWords(flight)}`.trim(),
    flowSummary(flight.flows),
  ];
}

function findings(flight: FlightSummary, report: LogReport): Content {
  const { first_break: sealBreak } = report.seal;
  const broken = Object.values(report.properties).filter(({ violation_count }) => violation_count > 0);
  // The four answers have said these.
  const doubts = report.doubts.filter(({ kind }) => kind !== 'not_enforced' && kind !== 'no_cycles');
  if (!sealBreak && broken.length === 0 && doubts.length === 0) return undefined;
  return html`<div class="panel findings ${VERDICT_TONES[report.verdict]}">
    <h2>What is wrong</h2>
    <ul>
      ${sealBreak && html`<li>The seal is broken: ${sealBreak.message}.</li>`}
      ${broken.map((property) => violations(flight, property))}
      ${doubts.map(
        ({ message, count: times }) =>
          html`<li>
            ${sentence(plain(message))} ${times > 1 && `There are ${count(times)} faults of this kind.`}
          </li>`,
      )}
    </ul>
  </div>`;
}

function violations({ startS = 0, durationS }: FlightSummary, property: PropertyReport): Html {
  const listed = property.violations.slice(0, MAX_VIOLATIONS_EACH).map(({ stamp_ns: stampNs, message }) => {
    const timeS = Math.max(0, Number(stampNs) / 1e9 - startS);
    return html`<small
      >${stampNs === null ? sentence(plain(message)) : `At ${moment(timeS, durationS)}: ${plain(message)}.`}</small
    >`;
  });
  const unlisted = property.violation_count - listed.length;
  return html`<li>
    ${counted(property.violation_count, 'violation')} of the rule ${property.property_version}:
    “${claimWords(property)}” ${listed}${unlisted > 0 && html`<small>And ${count(unlisted)} more.</small>`}
  </li>`;
}
