import { AUTOPILOTS } from '../../../kernel/vehicle/identity.js';
import type { LogReport } from '../../../verify/report.js';
import { date, duration } from '../../../wording/figures.js';
import type { Analysis } from '../../analysis/analyze.js';
import type { FlightSummary } from '../summary.js';
import { advisorySection } from './advisory-section.js';
import { analysisVerdict, logSection } from './analysis-sections.js';
import { controlSection } from './control-section.js';
import { excursionsOf, type ToldExcursion } from './excursions.js';
import { flowSection, orderSection } from './flow-section.js';
import { type Content, html } from './html.js';
import { interventionSection } from './intervention-section.js';
import { recordSection, ruleSection } from './record-section.js';
import { scoreSection } from './score-section.js';
import { STYLE } from './style.js';
import { TimeChart } from './time-chart.js';
import { trackSection } from './track-section.js';
import { verdictSection } from './verdict-section.js';

function story(flight: FlightSummary, excursions?: readonly ToldExcursion[]): Content {
  const chart = new TimeChart(flight);
  return (
    flight.cycles > 0 && [
      advisorySection(flight),
      controlSection(flight, chart),
      trackSection(flight, excursions),
      scoreSection(flight, chart),
      interventionSection(flight),
      flowSection(flight),
      orderSection(flight),
    ]
  );
}

/** It has no script, and its policy forbids the browser to fetch anything. */
function page(
  flight: FlightSummary,
  fileName: string,
  vehicle: string | undefined,
  sections: Content,
): string {
  const about = [fileName, vehicle, date(flight.startUnixMs ?? NaN), `${duration(flight.durationS)} long`];
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Flight report: ${fileName}</title>
        <style>
          ${STYLE}
        </style>
      </head>
      <body>
        <main>
          <p class="about">
            <b>baudguard flight report</b>${about.map((fact) => fact && html` · <bdi>${fact}</bdi>`)}
          </p>
          ${sections}
        </main>
      </body>
    </html> `.markup;
}

/** The whole page, for a flight record. */
export function reportPage(flight: FlightSummary, report: LogReport, fileName: string): string {
  return page(flight, fileName, flight.vehicle, [
    verdictSection(flight, report),
    story(flight, excursionsOf(flight, report)),
    flight.cycles > 0 && ruleSection(report),
    recordSection(flight, report, fileName),
  ]);
}

/** The whole page, for a log of a flight that had no guard. */
export function analysisPage(flight: FlightSummary, analysis: Analysis, fileName: string): string {
  const { autopilot, airframe } = analysis;
  const vehicle =
    autopilot === null ? undefined : [AUTOPILOTS[autopilot].title, airframe].filter(Boolean).join(', ');
  return page(flight, fileName, vehicle, [
    analysisVerdict(flight, analysis),
    story(flight),
    logSection(analysis, fileName),
  ]);
}
