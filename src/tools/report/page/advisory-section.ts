import type { FlightSummary } from '../summary.js';
import { moment } from '../../../wording/figures.js';
import { type Content, html } from './html.js';
import { sentence } from '../../../wording/words.js';

/** What to look at before the next flight. A flight with no advisory has no such section. */
export function advisorySection({ advisories, durationS }: FlightSummary): Content {
  const rows = advisories.map(
    ({ timeS, message, check }) =>
      html`<tr>
        <td class="when">${moment(timeS, durationS)}</td>
        <td class="text"><b>${sentence(message)}</b> ${sentence(check)}</td>
      </tr>`,
  );
  return (
    rows.length > 0 &&
    html`<section>
      <h2>Advisories</h2>
      <div class="panel">
        <p class="note">
          A sensor or a motor misbehaved while the autopilot coped, and the guard let the flight go on.
        </p>
        <table>
          ${rows}
        </table>
      </div>
    </section>`
  );
}
