import type { LoggedFlow } from '../../../record/entries.js';
import type { FlightSummary } from '../summary.js';
import type { Flows, Story } from '../flows.js';
import { count, counted, distance, duration, moment } from '../../../wording/figures.js';
import {
  actionWords,
  ORDER_STATE_WORDS,
  orderWords,
  placeWords,
  reasonWords,
  requestOf,
} from '../../../wording/flow-words.js';
import { type Content, type Html, html } from './html.js';
import { glossary } from '../../../wording/words.js';

const MAX_REASONS = 6;

const endingWords = glossary({
  CLOSED: 'Done',
  REJECTED: 'Refused',
  ABORTED: 'Cut short',
  ESCALATED: 'Still waiting',
  EXECUTING: 'Still flying',
});

export function flowSection(flight: FlightSummary): Content {
  const { stories, counts } = flight.flows;
  return (
    counts.flows > 0 &&
    html`<section>
      <h2>What the agents asked for</h2>
      <p>${flowSummary(flight.flows)}</p>
      ${stories.map((story) => card(flight, story))}
      ${
        counts.flows > stories.length &&
        html`<p class="note">
          These are ${stories.length} of ${count(counts.flows)}. A CSV export has them all.
        </p>`
      }
    </section>`
  );
}

export function flowSummary({ counts: { flows, rejected, escalated, overridden } }: Flows): string {
  const some = (number: number) => (number === 0 ? 'none' : count(number));
  const lifted = escalated > 0 ? `, who approved ${some(overridden)} as asked` : '';
  return `Of ${counted(flows, 'request')} under a contract, the guard refused ${some(rejected)} and passed ${some(escalated)} to an operator${lifted}.`;
}

function card({ durationS }: FlightSummary, story: Story): Content {
  const last = story.at(-1)?.flow;
  if (!last) return undefined;
  const steps = story.flatMap(({ timeS, flow }, index) =>
    stepsOf(flow, story[index - 1]?.flow).map(
      (step) => html`<li><time>${moment(timeS, durationS)}</time><span>${step}</span></li>`,
    ),
  );
  return html`<article class="panel flow">
    <h3>
      <span class="badge">${endingWords(last.state)}</span
      ><span><bdi>${last.agent_id}</bdi> ${requestOf(last)}</span>
    </h3>
    ${claims(last)}
    <ol class="steps">
      ${steps}
    </ol>
    <p class="note">
      Flow <code>${last.dfid}</code>, under version <bdi>${last.contract_version}</bdi> of its contract.
    </p>
  </article>`;
}

function claims({ proposal }: LoggedFlow): Content {
  if (!proposal) return undefined;
  const { justification, confidence } = proposal;
  return html`<p>
    ${justification !== '' && html`In its own words, which the guard does not judge: “<bdi>${justification}</bdi>”`}
    ${confidence === undefined ? 'It did not say how sure it was.' : `It said that it was ${Math.round(confidence * 100)}% sure.`}
  </p>`;
}

function stepsOf(flow: LoggedFlow, before: LoggedFlow | undefined): Content[] {
  // A ruling stays in the flow's later records.
  const ruling = flow.ruling?.context.stamp_ns === before?.ruling?.context.stamp_ns ? null : flow.ruling;
  return [
    ruling && rulingStep(flow, ruling),
    ruling?.ruling !== 'ABORT' && (ruling ? secondCheckStep(flow, ruling) : changeStep(flow)),
  ].filter(Boolean);
}

type Ruling = NonNullable<LoggedFlow['ruling']>;

function rulingStep({ action }: LoggedFlow, { ruling, operator, note }: Ruling): Html {
  const deed = glossary({
    OVERRIDE: 'approved it as asked',
    MODIFY: `changed it to: ${actionWords(action)}`,
    ABORT: 'turned it down',
  });
  return html`The operator <b><bdi>${operator}</bdi></b> ${deed(ruling)}.
    ${note !== null && note !== '' && html`<small>Their note: “<bdi>${note}</bdi>”</small>`}`;
}

function secondCheckStep(flow: LoggedFlow, { context }: Ruling): Html {
  if (flow.state !== 'EXECUTING')
    return html`The guard checked again at that moment, and refused it. ${reasons(flow)}`;
  const [then, now] = [flow.frozen_context.vehicle, context.vehicle];
  const movedM = Math.hypot(
    ...(['north_of_home_m', 'east_of_home_m', 'altitude_above_home_m'] as const).map(
      (axis) => (now[axis] ?? NaN) - (then[axis] ?? NaN),
    ),
  );
  return html`The guard checked again at that moment, found nothing new against it, and began to fly it.
  ${Number.isFinite(movedM) && html`<small>The vehicle had moved ${distance(movedM)} while it waited.</small>`}`;
}

function changeStep(flow: LoggedFlow): Content {
  switch (flow.state) {
    case 'EXECUTING':
      return flow.source === 'link'
        ? 'The guard began to pass those that kept to the contract.'
        : 'The guard accepted it, and began to fly it.';
    case 'ESCALATED':
      return html`The guard passed it to an operator. ${reasons(flow)}`;
    case 'REJECTED':
      return html`The guard refused it. ${reasons(flow)}`;
    case 'ABORTED':
      return html`It was cut short. ${reasons(flow)} ${receipt(flow)}`;
    case 'CLOSED':
      return html`It was done. ${receipt(flow)}`;
    default:
      return flow.state;
  }
}

function reasons({ reasons: all }: LoggedFlow): Html {
  const listed = all.slice(0, MAX_REASONS);
  const sentences = [...new Set(listed.map(({ code }) => `${reasonWords(code)}. `))];
  return html`${sentences}${listed.map(({ message }) => html`<small>${message}</small>`)}`;
}

function receipt({ receipt: measured }: LoggedFlow): Content {
  if (!measured) return undefined;
  const {
    duration_s: lengthS,
    max_speed_mps: speedMps,
    end,
    miss_m: missM,
    frames_refused: refused,
  } = measured;
  return html`<small>
    By the vehicle's own readings it took ${duration(lengthS)}, at up to ${speedMps.toFixed(1)}&nbsp;m/s over
    the ground.
    ${end && `It ended at ${placeWords(end)}${missM === null ? '' : `, ${distance(missM)} from its goal`}.`}
    ${refused > 0 && `The guard refused ${counted(refused, 'command')} on the way.`}
  </small>`;
}

export function orderSection({ flows: { orders, counts }, durationS }: FlightSummary): Content {
  const rows = orders.map(
    ({ timeS, operator, order, state, message }) =>
      html`<tr>
        <td class="when">${moment(timeS, durationS)}</td>
        <td class="text">${operator}</td>
        <td class="text">${orderWords(order.command)} ${order.agent_id}</td>
        <td class="text">${ORDER_STATE_WORDS[state]}<small>${message}</small></td>
      </tr>`,
  );
  return (
    rows.length > 0 &&
    html`<section>
      <h2>What the operators ordered</h2>
      <div class="panel">
        <table>
          <tr>
            <th>When</th>
            <th>Who</th>
            <th>Order</th>
            <th>Result</th>
          </tr>
          ${rows}
        </table>
        ${counts.orders > rows.length && html`<p class="note">And ${count(counts.orders - rows.length)} more. A CSV export has them all.</p>`}
      </div>
    </section>`
  );
}
