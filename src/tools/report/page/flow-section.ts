import type { LoggedFlow } from '../../../record/entries.js';
import type { Point } from '../../../schema/flow.js';
import type { FlightSummary } from '../summary.js';
import type { Flows, Handling, Story } from '../flows.js';
import { count, counted, distance, duration, moment } from '../../../wording/figures.js';
import {
  actionWords,
  cameraWords,
  ORDER_STATE_WORDS,
  orderDetail,
  orderWords,
  placeWords,
  requestOf,
} from '../../../wording/flow-words.js';
import { type Outcome, OUTCOME_WORDS, outcomeOf } from '../../../wording/outcome.js';
import { percent, reasonWords } from '../../../wording/reason-words.js';
import { glossary } from '../../../wording/words.js';
import { type Content, type Html, html } from './html.js';

const MAX_REASONS = 6;

/** Each follows a count. */
const OUTCOME_TOTALS: Record<Outcome, string> = {
  completed: 'completed',
  cut_short: 'cut short',
  replaced: 'replaced by a newer one',
  unmoved: 'ended before the vehicle moved',
  never_flown: 'never flown',
  refused: 'refused by the guard',
  turned_down: 'turned down by an operator',
  expired: 'expired with no ruling',
  restarted: 'ended by a restart',
  flying: 'accepted and not yet ended',
  waiting: 'still waiting',
  checking: 'still being checked',
};

const HANDLING_TOTALS: Record<Handling, string> = {
  approved: 'approved as asked',
  changed: 'changed',
  turned_down: 'turned down',
  unanswered: 'not answered',
};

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

function tally<Key extends string>(words: Record<Key, string>, totals: ReadonlyMap<Key, number>): string {
  const keys = (Object.keys(words) as Key[]).filter((key) => totals.get(key));
  return keys.map((key) => `${count(totals.get(key) ?? 0)} ${words[key]}`).join(', ');
}

/** Each list adds up to the count before it. Empty if there was no flow. */
export function flowSummary({ counts, totals: { outcomes, handlings } }: Flows): string {
  if (counts.flows === 0) return '';
  const passed = [...handlings.values()].reduce((sum, each) => sum + each, 0);
  const ruled =
    passed > 0 ? ` An operator was asked about ${count(passed)}: ${tally(HANDLING_TOTALS, handlings)}.` : '';
  return `Of ${counted(counts.flows, 'request')} under a contract: ${tally(OUTCOME_TOTALS, outcomes)}.${ruled}`;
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
      <span class="badge">${OUTCOME_WORDS[outcomeOf(last)]}</span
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
    ${confidence === undefined ? 'It did not say how sure it was.' : `It said that it was ${percent(confidence)} sure.`}
  </p>`;
}

function stepsOf(flow: LoggedFlow, before: LoggedFlow | undefined): Content[] {
  // A ruling stays in the flow's later records.
  const ruling = flow.ruling?.context.stamp_ns === before?.ruling?.context.stamp_ns ? null : flow.ruling;
  return [
    ruling && rulingStep(flow, before, ruling),
    ruling?.ruling !== 'ABORT' && (ruling ? secondCheckStep(flow, ruling) : changeStep(flow)),
  ].filter(Boolean);
}

type Ruling = NonNullable<LoggedFlow['ruling']>;

function rulingStep(
  { action }: LoggedFlow,
  before: LoggedFlow | undefined,
  { ruling, operator, note }: Ruling,
): Html {
  const about = (before ?? { action }).action;
  const it = about ? `“${actionWords(about)}”` : 'it';
  const deed = glossary({
    OVERRIDE: `approved ${it}`,
    MODIFY: `changed ${it} to “${actionWords(action)}”`,
    ABORT: `turned down ${it}`,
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
  return html`The guard checked again at that moment, found nothing new against it, and accepted it.
  ${Number.isFinite(movedM) && html`<small>The vehicle had moved ${distance(movedM)} while it waited.</small>`}`;
}

function changeStep(flow: LoggedFlow): Content {
  switch (flow.state) {
    case 'EXECUTING':
      return flow.source === 'link'
        ? 'The guard began to pass those that kept to the contract.'
        : 'The guard accepted it.';
    case 'ESCALATED':
      return html`The guard passed it to an operator. ${reasons(flow)} ${receipt(flow)}`;
    case 'REJECTED':
      return html`The guard refused it. ${reasons(flow)}`;
    case 'ABORTED':
      return html`${outcomeOf(flow) === 'cut_short' ? 'It was cut short.' : 'It ended.'} ${reasons(flow)}
      ${receipt(flow)}`;
    case 'CLOSED':
      return html`It was completed. ${receipt(flow)}`;
    default:
      return flow.state;
  }
}

function reasons({ reasons: all }: LoggedFlow): Html {
  const listed = all.slice(0, MAX_REASONS).map(reasonWords);
  const titles = [...new Set(listed.map(({ title }) => `${title}. `))];
  return html`${titles}${listed.map(({ detail }) => detail && html`<small>${detail}</small>`)}`;
}

const inTenths = (point: Point) =>
  Object.fromEntries(
    Object.entries(point).map(([axis, valueM]) => [axis, Number(valueM.toFixed(1))]),
  ) as Point;

function receipt({ receipt: measured, changed_ns: changedNs }: LoggedFlow): Content {
  // A receipt stays in the flow's later records.
  if (measured?.stamp_ns !== changedNs) return undefined;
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
    ${end && `It ended at ${placeWords(inTenths(end))}${missM === null ? '' : `, ${distance(missM)} from its goal`}.`}
    ${cameraWords(measured)} ${refused > 0 && `The guard refused ${counted(refused, 'command')} on the way.`}
  </small>`;
}

export function orderSection({ flows: { orders, counts }, durationS }: FlightSummary): Content {
  const rows = orders.map(
    ({ timeS, operator, order, state, message }) =>
      html`<tr>
        <td class="when">${moment(timeS, durationS)}</td>
        <td class="text">${operator}</td>
        <td class="text">${orderWords(order.command)} ${order.agent_id}</td>
        <td class="text">
          ${ORDER_STATE_WORDS[state]}<small>${orderDetail({ order, state, message })}</small>
        </td>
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
