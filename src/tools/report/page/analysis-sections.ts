// The top and the end of the report on a tlog, a ULog or a DataFlash log. It has no rules or seals to check.
import { duration } from '../../../wording/figures.js';
import { plain, sentence } from '../../../wording/words.js';
import type { Analysis } from '../../analysis/analyze.js';
import { FORMAT_NAMES } from '../../analysis/describe.js';
import type { FlightSummary } from '../summary.js';
import { endingWords, interventionWords, timesWords } from './flight-words.js';
import { type Html, html } from './html.js';
import { factList } from './record-section.js';

export function analysisHeadline({
  autopilot,
  airborne_s: airborneS,
  interventions: { length },
}: Analysis): string {
  if (airborneS === 0)
    return autopilot === null ? 'This log shows no flight' : 'The vehicle never left the ground';
  return length === 0
    ? 'The guard would not have stepped in'
    : `The guard would have stepped in ${timesWords(length)}`;
}

export function analysisVerdict(flight: FlightSummary, analysis: Analysis): Html {
  const { interventions, advisories, no_position_s: byHandS, warnings } = analysis;
  const paragraphs = [
    'The guard did not fly this flight. It read the log afterwards, with the checks that it runs in the air.',
    interventions.length > 0 && interventionWords(flight, false),
    advisories.length > 0 &&
      `It would have given an advisory ${timesWords(advisories.length)}, and let the flight go on.`,
    byHandS > 0 &&
      `For ${duration(byHandS)} the vehicle was flown by hand with no position. Software could not have flown it then, and that is no fault.`,
    endingWords(flight),
  ];
  return html`<div class="verdict ${interventions.length > 0 ? 'unsure' : 'neutral'}">
      <h1>${analysisHeadline(analysis)}</h1>
      ${paragraphs.map((text) => text && html`<p>${text}</p>`)}
    </div>
    ${
      warnings.length > 0 &&
      html`<div class="panel findings neutral">
        <h2>What limits this reading</h2>
        <ul>
          ${warnings.map((warning) => html`<li>${sentence(plain(warning))}</li>`)}
        </ul>
      </div>`
    }`;
}

export function logSection({ format, airborne_s: airborneS }: Analysis, fileName: string): Html {
  return html`<section>
    <h2>About this log</h2>
    <div class="panel">
      ${factList({ File: fileName, Kind: FORMAT_NAMES[format], 'In the air': duration(airborneS) })}
      <p class="note">
        A log carries no seal, so nothing shows that it is whole or unaltered. Once the guard had stepped in,
        the flight would have gone differently from what is shown.
      </p>
    </div>
  </section>`;
}
