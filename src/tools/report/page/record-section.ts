import type { LogReport } from '../../../verify/report.js';
import type { FlightSummary } from '../summary.js';
import { count, counted, date, moment } from '../../../wording/figures.js';
import { plain } from '../../../wording/words.js';
import { type Content, type Html, html } from './html.js';
import { claimWords } from './rule-words.js';
import { VERDICT_TONES } from './verdict-section.js';

const VERDICT_WORDS = { holds: 'Held', violated: 'Violated', inconclusive: 'Cannot tell' };

/** A fact with no value is left out. */
export function factList(facts: Record<string, Content>): Html {
  return html`<dl class="facts">
    ${Object.entries(facts).map(
      ([name, value]) =>
        value &&
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>`;
}

/** What a reader needs to check the report against the record. */
export function recordSection(flight: FlightSummary, report: LogReport, fileName: string): Html {
  const { opening, startS = 0 } = flight;
  const { fingerprint, confirmed } = report.seal;
  const facts: Record<string, Content> = {
    File: fileName,
    [flight.isOpen ? 'The SHA-256 of what had been recorded' : 'Its SHA-256']: html`<code
      >${report.mcap_sha256}</code
    >`,
    "The signing key's fingerprint": fingerprint !== null && html`<code>${fingerprint}</code>`,
    'Recorded by': opening && `baudguard ${opening.package_version}`,
    'It continues': opening?.previous_file ?? undefined,
    "Time 0 on this page, by the record's own clock": startS >= 0.05 && `${startS.toFixed(3)} s`,
    "Date by the guard's computer, which may be wrong": date(Date.parse(opening?.untrusted_wall_clock ?? '')),
  };
  return html`<section>
    <h2>About this record</h2>
    <div class="panel">
      ${factList(facts)}
      <p class="note">
        This page is not evidence: anyone can edit it. The record is. To check it yourself, run
        <code>baudguard verify</code> on that file.
        ${fingerprint !== null && !confirmed && "Anyone can sign a file with a key of their own, so compare the fingerprint with the vehicle's."}
      </p>
    </div>
    ${notices(flight)}
  </section>`;
}

export function ruleSection(report: LogReport): Html {
  const rows = Object.values(report.properties).map((property) => {
    const { property_version: name, verdict, cycles_precondition_held: checked } = property;
    const extent = checked === 0 ? 'nothing to check' : `applied to ${counted(checked, 'decision')}`;
    return html`<tr>
      <td>${claimWords(property)}<small>${name}: ${extent}</small></td>
      <td class="figure ${VERDICT_TONES[verdict]}"><b>${VERDICT_WORDS[verdict]}</b></td>
    </tr>`;
  });
  return html`<section>
    <h2>The rules that were checked</h2>
    <div class="panel rules">
      <table>
        ${rows}
      </table>
    </div>
  </section>`;
}

function notices({ notices: listed, unlistedNotices, durationS }: FlightSummary): Content {
  const rows = listed.map(
    ({ timeS, severity, message }) =>
      html`<tr>
        <td class="when">${moment(timeS, durationS)}</td>
        <td class="text">
          ${severity === 'critical' ? html`<strong>${plain(message)}</strong>` : plain(message)}
        </td>
      </tr>`,
  );
  return (
    rows.length > 0 &&
    html`<details>
      <summary>The guard's own log</summary>
      <table>
        ${rows}
      </table>
      ${unlistedNotices > 0 && html`<p class="note">And ${count(unlistedNotices)} more. A CSV export has them all.</p>`}
    </details>`
  );
}
