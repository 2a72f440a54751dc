import { CONTROLLERS, type Controller } from '../control.js';
import type { FlightSummary } from '../summary.js';
import { count, distance, duration, moment } from '../../../wording/figures.js';
import { type Content, type Html, html } from './html.js';
import type { TimeChart } from './time-chart.js';
import { batteryRow } from './battery-row.js';
import { CONTROLLER_WORDS } from './controller-words.js';

const MAX_LISTED_SPANS = 200;
const MAX_HEIGHT_GAP_S = 2;
/** More numbers than this would hide each other. */
const MAX_BADGES = 12;

export function controlSection(flight: FlightSummary, chart: TimeChart): Html {
  const { totalsS, spans, unlisted } = flight.control;
  // A loss can leave a hole of no length.
  const shown = CONTROLLERS.filter((each) => (each === 'missing' ? totalsS.get(each) : totalsS.has(each)));
  const lastS = spans.at(-1)?.endS ?? 0;
  return html`<section>
    <h2>Who had control</h2>
    <div class="panel">
      ${shown.map((controller) => lane(flight, chart, controller))} ${height(flight, chart)}
      ${batteryRow(flight, chart)} ${chart.axis()}
    </div>
    ${
      unlisted > 0 &&
      html`<p class="note">
        Control changed hands ${count(unlisted)} more times after ${moment(lastS, flight.durationS)}, which is
        too often to draw. The totals count them all.
      </p>`
    }
    ${table(flight)}
  </section>`;
}

function lane(flight: FlightSummary, chart: TimeChart, controller: Controller): Html {
  const { name, means } = CONTROLLER_WORDS[controller];
  const total = duration(flight.control.totalsS.get(controller) ?? 0);
  const spans = flight.control.spans.filter((span) => span.controller === controller);
  const { listed } = flight.interventions;
  const isGuard = controller === 'guard' || controller === 'unguarded';
  const badges = (isGuard && listed.length <= MAX_BADGES ? listed : []).map(
    ({ number, startS }) =>
      html`<a class="badge" href="#intervention-${number}" style="left:${chart.percent(startS)}%"
        >${number}</a
      >`,
  );
  return chart.row(
    html`<b>${name}</b><span class="figure">${total}</span><small>${means}</small>`,
    `${name}: ${total} in all`,
    html`<path class="bar ${controller}" d="${chart.bars(spans)}" />`,
    'lane',
    badges,
  );
}

function height({ heightM }: FlightSummary, chart: TimeChart): Content {
  const { highest } = heightM;
  if (!highest) return undefined;
  const runs = heightM.runs(MAX_HEIGHT_GAP_S);
  const lowM = Math.min(0, ...runs.flat().map(({ value }) => value));
  const highM = Math.max(1, highest.value) * 1.08;
  const peak = `up to ${distance(highest.value)}`;
  return chart.row(
    html`<b>Height</b><span class="figure">${peak}</span><small>As the vehicle measured it.</small>`,
    `Height, ${peak}`,
    html`<path class="line" d="${chart.line(runs, lowM, highM)}" />`,
    'tall',
  );
}

function table({ control, durationS }: FlightSummary): Html {
  const spans = control.spans.filter(
    ({ controller, startS, endS }) => controller !== 'missing' || endS > startS,
  );
  const rows = spans.slice(0, MAX_LISTED_SPANS).map(
    ({ controller, startS, endS }) =>
      html`<tr>
        <td>${moment(startS, durationS)}</td>
        <td>${moment(endS, durationS)}</td>
        <td>${CONTROLLER_WORDS[controller].name}</td>
      </tr>`,
  );
  return html`<details>
    <summary>
      ${spans.length > rows.length ? `The first ${rows.length} changes` : 'Each change'} of control
    </summary>
    <table>
      <tr>
        <th>From</th>
        <th>To</th>
        <th>Who</th>
      </tr>
      ${rows}
    </table>
  </details>`;
}
