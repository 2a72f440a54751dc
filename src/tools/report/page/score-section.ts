import type { FlightSummary } from '../summary.js';
import { SCORE_LIMIT } from '../interventions.js';
import type { Peaks } from '../peaks.js';
import { channelWords } from '../../../wording/channel-words.js';
import { counted, moment, score } from '../../../wording/figures.js';
import { type Content, type Html, html } from './html.js';
import type { TimeChart } from './time-chart.js';

/** Every chart has the same scale, so that they compare at a glance. */
const TOP_SCORE = 2 * SCORE_LIMIT;
/** The slowest channel scores about once a second. */
const MAX_SCORE_GAP_S = 3;

/** Calmer channels than these are folded away, unless they failed. */
const MIN_OPEN_CHANNELS = 6;

const worstOf = (peaks: Peaks) => peaks.highest?.value ?? 0;

export function scoreSection(flight: FlightSummary, chart: TimeChart): Content {
  if (flight.scores.size === 0) return undefined;
  const channels = [...flight.scores].sort(([, a], [, b]) => worstOf(b) - worstOf(a));
  const failed = channels.filter(([, peaks]) => worstOf(peaks) >= SCORE_LIMIT).length;
  const rows = channels.map(([channel, peaks]) => channelRow(flight, chart, channel, peaks));
  const calm = rows.splice(Math.max(failed, MIN_OPEN_CHANNELS));
  return html`<section>
    <h2>How the checks scored</h2>
    <p>
      The guard keeps predicting what the vehicle will report next, and scores each miss. A score of
      ${SCORE_LIMIT} or more, the dashed line, is a failure. Repeated failures make the guard step in.
      ${failed === 0 ? 'No check' : `${failed} of the ${channels.length} checks`} reached the limit.
    </p>
    <div class="panel">
      ${rows} ${chart.axis()}
      ${
        calm.length > 0 &&
        html`<details>
          <summary>${counted(calm.length, 'more check')}, with lower scores</summary>
          ${calm} ${chart.axis()}
        </details>`
      }
    </div>
    <p class="note">
      Scores above ${TOP_SCORE} are drawn at the top.
      ${flight.interventions.count > 0 && 'Shading marks an intervention.'}
      ${flight.hasUnlistedChannels && 'The record has more checks than these, which are not shown.'}
    </p>
  </section>`;
}

function channelRow(flight: FlightSummary, chart: TimeChart, channel: string, peaks: Peaks): Html {
  const { name, question } = channelWords(channel);
  const failed = worstOf(peaks) >= SCORE_LIMIT;
  const peak = `peak ${score(worstOf(peaks))}`;
  const limitY = chart.y(SCORE_LIMIT, 0, TOP_SCORE);
  return chart.row(
    html`<b title="${channel}">${name}</b><span class="figure">${failed && 'failed, '}${peak}</span
      ><small>${question}</small>`,
    `${name}: ${peak} at ${moment(peaks.highest?.timeS ?? 0, flight.durationS)}, against a limit of ${SCORE_LIMIT}`,
    html`<line class="limit" x2="100%" y1="${limitY}" y2="${limitY}" /><path
        class="line"
        d="${chart.line(peaks.runs(MAX_SCORE_GAP_S), 0, TOP_SCORE)}"
      />`,
    failed ? 'score failed' : 'score',
  );
}
