import type { LogReport } from '../../../verify/report.js';
import type { FlightSummary } from '../summary.js';
import { advisorySection } from './advisory-section.js';
import { controlSection } from './control-section.js';
import { date, duration } from '../../../wording/figures.js';
import { flowSection, orderSection } from './flow-section.js';
import { html } from './html.js';
import { interventionSection } from './intervention-section.js';
import { recordSection, ruleSection } from './record-section.js';
import { scoreSection } from './score-section.js';
import { STYLE } from './style.js';
import { TimeChart } from './time-chart.js';
import { trackSection } from './track-section.js';
import { verdictSection } from './verdict-section.js';

/** The whole page. It has no script, and its policy forbids the browser to fetch anything. */
export function reportPage(flight: FlightSummary, report: LogReport, fileName: string): string {
  const chart = new TimeChart(flight);
  const about = [
    fileName,
    flight.vehicle,
    date(flight.startUnixMs ?? NaN),
    `${duration(flight.durationS)} long`,
  ];
  const story = flight.cycles > 0 && [
    advisorySection(flight),
    controlSection(flight, chart),
    trackSection(flight),
    scoreSection(flight, chart),
    interventionSection(flight),
    flowSection(flight),
    orderSection(flight),
    ruleSection(report),
  ];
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
          ${verdictSection(flight, report)} ${story} ${recordSection(flight, report, fileName)}
        </main>
      </body>
    </html> `.markup;
}
