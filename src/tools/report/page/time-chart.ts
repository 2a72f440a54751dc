// Charts against time. They stretch to any width, so their labels are HTML: text in an SVG would stretch too.
import type { Span } from '../control.js';
import type { FlightSummary } from '../summary.js';
import type { Point } from '../peaks.js';
import { moment, roundStep } from '../../../wording/figures.js';
import { type Content, Html, html } from './html.js';

const WIDTH = 1000;
export const HEIGHT = 100;
/** A span narrower than this would vanish on a phone. */
const MIN_BAR_WIDTH = 3;
const MAX_TICKS = 6;
const CLOCK_STEPS_S = [30, 60, 120, 300, 600, 900, 1800, 3600];

export class TimeChart {
  readonly #wholeS: number;
  readonly #ticksS: number[];
  readonly #backdrop: Html;

  constructor(flight: FlightSummary) {
    this.#wholeS = Math.max(flight.durationS, 1);
    const stepS = tickStepS(this.#wholeS / MAX_TICKS);
    this.#ticksS = Array.from({ length: Math.floor(this.#wholeS / stepS) + 1 }, (_, index) => index * stepS);
    const grid = this.#ticksS.map((tickS) => `M${this.#x(tickS)} 0V${HEIGHT}`).join('');
    this.#backdrop = html`<path class="shade" d="${this.bars(flight.interventions.listed)}" /><path
        class="grid"
        d="${grid}"
      />`;
  }

  /** A label beside a plot. */
  row(label: Content, description: string, shapes: Html, kind: string, marks?: Content): Html {
    return html`<div class="row ${kind}">
      <div class="label">${label}</div>
      <div class="plot">
        <svg
          viewBox="0 0 ${WIDTH} ${HEIGHT}"
          preserveAspectRatio="none"
          role="img"
          aria-label="${description}"
        >
          ${this.#backdrop}${shapes}
        </svg>
        ${marks}
      </div>
    </div>`;
  }

  axis(): Html {
    const decimals = this.#ticksS.every(Number.isInteger) ? 0 : 1;
    const ticks = this.#ticksS.map((tickS) => {
      const edge = this.#x(tickS) > 0.95 * WIDTH ? 'last' : tickS === 0 ? 'first' : '';
      const text = moment(tickS, this.#wholeS, decimals);
      return html`<span class="${edge}" style="left:${this.percent(tickS)}%">${text}</span>`;
    });
    const unit = this.#wholeS < 3600 ? 'minutes:seconds' : 'hours:minutes:seconds';
    return html`<div class="row axis">
      <div class="label"><small>Time${moment(0, this.#wholeS).includes(':') && ` (${unit})`}</small></div>
      <div class="plot">${ticks}</div>
    </div>`;
  }

  percent(timeS: number): string {
    return ((100 * timeS) / this.#wholeS).toFixed(1);
  }

  /** The data of a path. */
  bars(spans: readonly Pick<Span, 'startS' | 'endS'>[]): Html {
    const bars = spans.map(({ startS, endS }) => {
      const width = Math.max(MIN_BAR_WIDTH, this.#x(endS) - this.#x(startS));
      return `M${Math.min(this.#x(startS), WIDTH - width)} 0h${width}V${HEIGHT}h-${width}z`;
    });
    return new Html([...new Set(bars)].join(''));
  }

  /** The data of a path. Values beyond `low` and `high` are drawn at them. */
  line(runs: readonly (readonly Point[])[], low: number, high: number): Html {
    const strokes = runs.map((run) => {
      const dots = run.map(({ timeS, value }) => [this.#x(timeS), this.y(value, low, high)] as const);
      const corners = dots.filter(([, y], index) => y !== dots[index - 1]?.[1] || y !== dots[index + 1]?.[1]);
      return `M${corners.map((dot) => dot.join(' ')).join(' ')}h0`;
    });
    return new Html(strokes.join(''));
  }

  y(value: number, low: number, high: number): number {
    return Math.round(HEIGHT * Math.min(1, Math.max(0, (high - value) / (high - low))));
  }

  #x(timeS: number): number {
    return Math.round((WIDTH * timeS) / this.#wholeS);
  }
}

function tickStepS(leastS: number): number {
  if (leastS <= 20) return roundStep(leastS);
  return CLOCK_STEPS_S.find((stepS) => stepS >= leastS) ?? 3600 * roundStep(leastS / 3600);
}
