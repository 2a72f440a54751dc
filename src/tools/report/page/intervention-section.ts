import type { FlightSummary } from '../summary.js';
import { type Action, type Intervention, SCORE_LIMIT, type Step } from '../interventions.js';
import type { Refusals } from '../refusals.js';
import { channelWords } from '../../../wording/channel-words.js';
import { count, counted, distance, duration, moment, score } from '../../../wording/figures.js';
import { type Content, type Html, html } from './html.js';
import {
  decisionWords,
  latchWords,
  levelWords,
  plain,
  refusalWords,
  requestWords,
} from '../../../wording/words.js';

const MAX_NAMED_CHANNELS = 4;

/** Each follows "The guard" or "The guard would have". */
const ACTION_WORDS: Record<Action, string> = {
  level: 'commanded a hold: level, at a steady height.',
  steady: 'commanded a steady hold, leaning against the wind.',
  descend: 'commanded a descent, leaning against the wind.',
  brake: 'asked the autopilot to brake and stay in place.',
  land: 'asked the autopilot to land.',
  return: 'asked the autopilot to return home.',
  kill: 'asked the autopilot to stop the motors.',
  refuse: "blocked the agent's commands to move.",
  other_command: 'sent a command of its own:',
};

const WOULD_HAVE_HELD =
  'Had software been flying, the guard would have blocked its commands and held the vehicle. A pilot would have kept it.';

const isEnforced = (flight: FlightSummary) => flight.opening?.enforced !== false;

export function interventionSection(flight: FlightSummary): Html {
  const { listed, count: total } = flight.interventions;
  const { otherRefusals } = flight;
  const enforced = isEnforced(flight);
  return html`<section>
      <h2>${enforced ? 'When the guard stepped in' : 'When the guard would have stepped in'}</h2>
      ${total === 0 && html`<p>Never, in this record${flight.flows.lowBattery && ', but for the low battery'}.</p>`}
      ${listed.map((each) => card(flight, each))}
      ${
        total > listed.length &&
        html`<p class="note">
          These are the first ${listed.length} of ${count(total)}. A CSV export has them all.
        </p>`
      }
    </section>
    ${
      otherRefusals.total > 0 &&
      html`<section>
        <h2>${enforced ? 'Refused at other times' : 'What it would have refused at other times'}</h2>
        <div class="panel">${refusalTable(flight, otherRefusals)}</div>
      </section>`
    }`;
}

/** In a few words, with no full stop. */
export function causeOf({ first, misses }: Intervention): string {
  const { raw_assessment: raw, adjusted_overall_level: level } = first.assessment;
  const reason = first.actuation?.decision.reason ?? '';
  if (first.situation.latch && level === 'known') return `Locked out: ${latchWords(first.situation.latch)}`;
  if (level === 'known' || reason === 'killed') return decisionWords(reason);
  if (raw.overall_level !== 'known')
    return levelWords(raw.reason ?? 'The vehicle was too unsure of its state');
  const [worst] = misses;
  return worst ? channelWords(worst[0]).failure : 'Predictions kept failing';
}

function card(flight: FlightSummary, intervention: Intervention): Html {
  const { number, startS, endS, steps, unlistedSteps, refusals } = intervention;
  const at = (timeS: number) => moment(timeS, flight.durationS);
  // An analysis only marks the stretch: after the hold's start, the flight would have been another.
  const told = steps.filter(({ type }) => type !== 'action' || !flight.opening?.analysis);
  return html`<article class="panel" id="intervention-${number}">
    <h3><span class="badge">${number}</span>${causeOf(intervention)}</h3>
    <p>
      From ${at(startS)}, for ${duration(endS - startS)}. ${situation(intervention)} ${evidence(intervention)}
    </p>
    <ol class="steps">
      ${flight.opening?.analysis && html`<li><time>${at(startS)}</time><span>${WOULD_HAVE_HELD}</span></li>`}
      ${told.map((step) => html`<li><time>${at(step.timeS)}</time><span>${stepWords(flight, step)}</span></li>`)}
      ${unlistedSteps > 0 && html`<li><time>…</time><span>${counted(unlistedSteps, 'more step')}.</span></li>`}
      <li><time>${at(endS)}</time><span>${ending(flight, intervention)}</span></li>
    </ol>
    ${
      refusals.total > 0
        ? html`<h4>
              ${isEnforced(flight) ? 'Refused' : 'It would have refused'}:
              ${counted(refusals.total, 'command')}
            </h4>
            ${refusalTable(flight, refusals)}`
        : flight.opening?.analysis === false &&
          html`<p class="note">The agent sent nothing that had to be refused.</p>`
    }
  </article>`;
}

function situation({ first }: Intervention): Content {
  const { vehicle } = first.situation;
  if (!vehicle) return undefined;
  const airborne = vehicle.height_m === null ? 'in the air' : `${distance(vehicle.height_m)} up`;
  const place = vehicle.landed_state === 'on_ground' ? 'on the ground' : airborne;
  return html`The vehicle was ${place}${vehicle.mode !== null && html`, in ${vehicle.mode} mode`}.`;
}

function evidence({ first, misses }: Intervention): Content {
  const { calibration_history: history, adjustment_reason } = first.assessment;
  if (adjustment_reason !== 'downgrade_from_calibration') return undefined;
  const failures = history.count_beyond_3_std + history.count_beyond_5_std;
  const named = misses
    .slice(0, MAX_NAMED_CHANNELS)
    .map(([channel, worst]) => `“${channelWords(channel).name}” scored ${score(worst)}`);
  return html`${failures} of the last ${history.outcomes_considered} predictions had
  failed${named.length > 0 && `: ${named.join(', ')}, against a limit of ${SCORE_LIMIT}`}.`;
}

function stepWords(flight: FlightSummary, step: Step): string {
  const guard = isEnforced(flight) ? 'The guard' : 'The guard would have';
  switch (step.type) {
    case 'action':
      return `${guard} ${ACTION_WORDS[step.action]} ${plain(step.detail)}`;
    case 'latch':
      return `${guard} locked the agent out, because ${latchWords(step.detail)}.`;
    case 'mode':
      return `The autopilot was now in ${step.detail} mode.`;
    case 'touchdown':
      return 'The autopilot reported being on the ground.';
    case 'silence':
      return 'Telemetry had stopped, so nothing showed what the vehicle did.';
    case 'loss':
      return `Part of the story is missing: ${step.detail}.`;
  }
}

function ending(flight: FlightSummary, { next }: Intervention): string {
  switch (next) {
    case undefined:
      return flight.isOpen ? 'It is still going on.' : 'The record ends before the intervention does.';
    case 'nobody':
      return 'The motors stopped.';
    case 'pilot':
      return 'The pilot took control.';
    case 'operator':
      return 'The operator took control.';
    case 'failsafe':
      return "The autopilot's failsafe took control.";
    case 'starting':
      return 'The autopilot restarted.';
    default:
      return isEnforced(flight)
        ? 'The agent was free to fly again.'
        : 'The guard would have stood back again.';
  }
}

function refusalTable({ durationS }: FlightSummary, { kinds, total }: Refusals): Html {
  const unlisted = kinds.reduce((left, kind) => left - kind.count, total);
  const rows = kinds.map(({ link, name, reason, count: times, firstS }) => {
    return html`<tr>
      <td title="${name}">${requestWords(name)}<small>from ${link}</small></td>
      <td>${plain(refusalWords(reason))}</td>
      <td class="figure">${moment(firstS, durationS)}</td>
      <td class="figure">${count(times)}</td>
    </tr>`;
  });
  return html`<table class="refusals">
      <tr>
        <th>The agent asked to</th>
        <th>Why not</th>
        <th class="figure">First</th>
        <th class="figure">Times</th>
      </tr>
      ${rows}
    </table>
    ${unlisted > 0 && html`<p class="note">And ${count(unlisted)} of other kinds.</p>`}`;
}
