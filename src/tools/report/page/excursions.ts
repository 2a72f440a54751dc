// Where the track went beyond a limit, by the verifier. The rules can hold and the vehicle still drift there.
import type { Excursion, LogReport } from '../../../verify/report.js';
import { describeHolder } from '../../../verify/track/wording.js';
import { trespassWords } from '../../../wording/areas.js';
import { count, distance, duration, moment } from '../../../wording/figures.js';
import type { FlightSummary } from '../summary.js';
import { type Content, html } from './html.js';

const MAX_LISTED = 20;

export interface ToldExcursion extends Excursion {
  startS: number;
  /** An operator had lifted that limit. */
  isApproved: boolean;
}

export function excursionsOf(
  { startS: zeroS = 0, flows }: FlightSummary,
  report: LogReport,
): ToldExcursion[] {
  return report.excursions.map((excursion) => {
    const startS = Math.max(0, Number(excursion.start_ns) / 1e9 - zeroS);
    return { ...excursion, startS, isApproved: flows.wasLifted(excursion.rule, startS) };
  });
}

/** A zone before a fence. */
export function worstExcursion(excursions: readonly ToldExcursion[]): ToldExcursion | undefined {
  const unapproved = excursions.filter(({ isApproved }) => !isApproved);
  return unapproved.find(({ zone }) => zone !== null) ?? unapproved[0];
}

export function excursionWords({ durationS }: FlightSummary, excursion: ToldExcursion): string {
  const { startS, start_ns: startNs, end_ns: endNs, depth_m: depthM, isApproved } = excursion;
  const end =
    endNs === null
      ? 'and was not seen to come back'
      : `for ${duration((Number(endNs) - Number(startNs)) / 1e9)}`;
  const who = isApproved ? 'An operator had approved that.' : describeHolder(excursion);
  return `At ${moment(startS, durationS)} the vehicle went ${trespassWords(excursion)}, by up to ${distance(depthM)}, ${end}. ${who}`;
}

export function excursionPanel(flight: FlightSummary, report: LogReport): Content {
  const excursions = excursionsOf(flight, report);
  const listed = excursions
    .slice(0, MAX_LISTED)
    .map((each) => html`<li>${excursionWords(flight, each)}</li>`);
  const unlisted = report.excursion_count - listed.length;
  return (
    listed.length > 0 &&
    html`<div class="panel findings ${worstExcursion(excursions) ? 'unsure' : 'neutral'}">
      <h2>Where the track crossed a limit</h2>
      <ul>
        ${listed} ${unlisted > 0 && html`<li>And ${count(unlisted)} more.</li>`}
      </ul>
    </div>`
  );
}
