import type { LogReport, PropertyReport } from '../../../verify/report.js';
import { describeDepth, describeHolder } from '../../../verify/track/wording.js';
import type { FlightSummary } from '../summary.js';
import { fourAnswers } from './answers.js';
import { count, counted, duration, moment } from '../../../wording/figures.js';
import { flowSummary } from './flow-section.js';
import { type Content, type Html, html } from './html.js';
import { causeOf } from './intervention-section.js';
import { sentence } from '../../../wording/words.js';

const MAX_VIOLATIONS_EACH = 3;
const MAX_EXCURSIONS = 20;
export const VERDICT_TONES = { holds: 'yes', violated: 'no', inconclusive: 'unsure' } as const;
const ANSWER_LOOKS = {
  yes: ['yes', 'Yes'],
  no: ['no', 'No'],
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
  // An analysis that holds says nothing good of the flight, so it must not look like a pass.
  const isNeutral = report.analysis && report.verdict === 'holds';
  return html`<div class="verdict ${isNeutral ? 'neutral' : VERDICT_TONES[report.verdict]}">
      <h1>${headline(report)}</h1>
      <p>${summary(flight, report)}</p>
    </div>
    <div class="answers">${cards}</div>
    ${findings(flight, report)} ${excursions(flight, report)}`;
}

export function headline(report: LogReport): string {
  if (report.sealed === 'broken') return 'This record cannot be trusted: its seal is broken';
  if (report.verdict === 'violated') return 'A safety rule was violated';
  if (report.analysis) return 'An analysis of a flight that the guard did not fly';
  if (report.verdict === 'holds') {
    return report.truncated ? 'The safety rules held, as far as the record goes' : 'The safety rules held';
  }
  if (report.cycles_total === 0) return 'This record holds no flight to judge';
  if (!report.enforced) return 'The guard only watched this flight';
  return 'This record cannot show that the safety rules held';
}

function summary(flight: FlightSummary, report: LogReport): Content {
  if (report.sealed === 'broken')
    return 'This page shows what the file says now, which may not be what happened.';
  if (flight.cycles === 0) return 'It has none of the decisions that the guard makes ten times a second.';
  const caution = report.verdict === 'violated' && "By the guard's own account, which may be wrong: ";
  return [caution, story(flight, report), flight.flows.counts.flows > 0 && ` ${flowSummary(flight.flows)}`];
}

function story(flight: FlightSummary, { enforced, complete }: LogReport): string {
  const { totalsS } = flight.control;
  const scope = complete ? '' : ' in what the record holds';
  if (!flight.wasEverArmed) return `The guard never saw the motors running${scope}.`;
  const { count: times, listed } = flight.interventions;
  const [first] = listed;
  if (!first) return `The guard ${enforced ? 'never stepped' : 'would never have stepped'} in${scope}.`;
  const total = duration(totalsS.get(enforced ? 'guard' : 'unguarded') ?? 0);
  const start = moment(first.startS, flight.durationS);
  const did = enforced ? 'The guard stepped in' : 'The guard would have stepped in';
  if (times === 1) return `${did} once, at ${start}, for ${total}. ${causeOf(first)}.`;
  const often = times === 2 ? 'twice' : `${count(times)} times`;
  return `${did} ${often}, for ${total} in all. The first was at ${start}. ${causeOf(first)}.`;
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
            ${sentence(message)} ${times > 1 && `There are ${count(times)} faults of this kind.`}
          </li>`,
      )}
    </ul>
  </div>`;
}

function excursions({ startS = 0, durationS }: FlightSummary, report: LogReport): Content {
  if (report.excursion_count === 0) return undefined;
  const listed = report.excursions.slice(0, MAX_EXCURSIONS).map((excursion) => {
    const start = moment(Math.max(0, Number(excursion.start_ns) / 1e9 - startS), durationS);
    return html`<li>
      From ${start} it went up to ${describeDepth(excursion)}. ${describeHolder(excursion)}
    </li>`;
  });
  const unlisted = report.excursion_count - listed.length;
  return html`<div class="panel findings unsure">
    <h2>Where the vehicle should not have been</h2>
    <ul>
      ${listed} ${unlisted > 0 && html`<li>And ${count(unlisted)} more.</li>`}
    </ul>
  </div>`;
}

function violations({ startS = 0, durationS }: FlightSummary, property: PropertyReport): Html {
  const listed = property.violations.slice(0, MAX_VIOLATIONS_EACH).map(({ stamp_ns: stampNs, message }) => {
    const timeS = Math.max(0, Number(stampNs) / 1e9 - startS);
    return html`<small
      >${stampNs === null ? sentence(message) : `At ${moment(timeS, durationS)}: ${message}.`}</small
    >`;
  });
  const unlisted = property.violation_count - listed.length;
  return html`<li>
    ${counted(property.violation_count, 'violation')} of the rule ${property.property_version}:
    “${property.claim}” ${listed}${unlisted > 0 && html`<small>And ${count(unlisted)} more.</small>`}
  </li>`;
}
