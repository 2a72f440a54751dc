import { figure } from '../../../wording/figures.js';
import type { FlightSummary } from '../summary.js';
import { type Content, html } from './html.js';
import type { TimeChart } from './time-chart.js';

/** It is reported about once a second. */
const MAX_GAP_S = 10;

export function batteryRow({ batteryPercent, neededPercent }: FlightSummary, chart: TimeChart): Content {
  const runs = batteryPercent.runs(MAX_GAP_S);
  const [first, last] = [runs[0]?.[0], runs.at(-1)?.at(-1)];
  if (!first || !last) return undefined;
  const span = `${figure(first.value, '%', 0)} to ${figure(last.value, '%', 0)}`;
  const mostNeeded = neededPercent.highest?.value;
  const note =
    mostNeeded === undefined
      ? 'As the autopilot estimated it.'
      : `Dashed: what the way home needed, up to ${figure(mostNeeded, '%', 0)}.`;
  return chart.row(
    html`<b>Battery</b><span class="figure">${span}</span><small>${note}</small>`,
    `Battery, from ${span}`,
    html`<path class="line" d="${chart.line(runs, 0, 100)}" /><path
        class="limit"
        d="${chart.line(neededPercent.runs(MAX_GAP_S), 0, 100)}"
      />`,
    'tall',
  );
}
