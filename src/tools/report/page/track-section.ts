import type { LoggedLocation } from '../../../record/entries.js';
import { CONTROLLERS } from '../control.js';
import type { FlightSummary } from '../summary.js';
import { type TrackPoint, isAlike } from '../track.js';
import { distance, moment, roundStep } from '../../../wording/figures.js';
import { type Content, Html, html } from './html.js';
import { CONTROLLER_WORDS } from './controller-words.js';

const WIDTH = 1500;
const HEIGHT = 1000;
/** Of the map, leaving room for the labels. */
const FILLED = 0.76;
/** A hover's jitter must not fill the map. */
const MIN_EXTENT_M = 4;
const MAX_BADGES = 30;

interface MapFrame {
  unitsPerM: number;
  place: (point: TrackPoint) => [x: number, y: number];
}

export function trackSection(flight: FlightSummary): Html {
  const { track, source } = flight.track;
  const { points } = track;
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) {
    return html`<section>
      <h2>Where it flew</h2>
      <p>This record holds no position of the vehicle in flight.</p>
    </section>`;
  }

  const fromStartM = (point: TrackPoint) =>
    Math.hypot(point.eastM - first.eastM, point.northM - first.northM);
  const isGlobal = source === 'global';
  return html`<section>
    <h2>Where it flew</h2>
    <div class="panel track">
      ${map(flight, points, [first, last])}
      <div>
        <ul class="legend">
          ${legend(points)}
        </ul>
        <dl>
          <dt>Furthest from the start</dt>
          <dd>${distance(Math.max(...points.map(fromStartM)))}</dd>
          <dt><span class="pin"></span>First position, at ${moment(first.timeS, flight.durationS)}</dt>
          <dd>${isGlobal ? coordinates(flight.firstLocation) : 'the start'}</dd>
          <dt><span class="pin last"></span>Last position, at ${moment(last.timeS, flight.durationS)}</dt>
          <dd>
            ${isGlobal ? coordinates(flight.lastLocation) : `${distance(fromStartM(last))} from the start`}
          </dd>
        </dl>
        <p class="note">
          This is where the vehicle believed it was. After a sensor fails, it may really have been elsewhere.
          ${!isGlobal && "For want of GPS, the map is in the vehicle's own frame: up may not be north."}
        </p>
      </div>
    </div>
  </section>`;
}

function map(
  flight: FlightSummary,
  points: readonly TrackPoint[],
  [first, last]: [TrackPoint, TrackPoint],
): Html {
  const { place, unitsPerM } = frameAround(points);
  const at = (point: TrackPoint) => {
    const [x, y] = place(point);
    return `left:${((100 * x) / WIDTH).toFixed(1)}%;top:${((100 * y) / HEIGHT).toFixed(1)}%`;
  };
  const badges = flight.interventions.listed.slice(0, MAX_BADGES).map(({ number, startS }) => {
    const point = points.find(({ timeS }) => timeS >= startS) ?? last;
    return html`<a class="badge" href="#intervention-${number}" style="${at(point)}">${number}</a>`;
  });
  const squareM = roundStep(WIDTH / 12 / unitsPerM);
  return html`<div class="map">
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="The ground track, seen from above">
      <path class="grid" d="${grid(squareM * unitsPerM)}" />
      ${strokes(points, place)}
    </svg>
    ${badges}
    <span class="pin" title="First position" style="${at(first)}"></span>
    <span class="pin last" title="Last position" style="${at(last)}"></span>
    <span class="scale"
      >${flight.track.source === 'global' && '↑ North · '}1 square = ${distance(squareM)}</span
    >
  </div>`;
}

function frameAround(points: readonly TrackPoint[]): MapFrame {
  const range = (values: number[]) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middleM: (low + high) / 2, extentM: Math.max(high - low, MIN_EXTENT_M) };
  };
  const east = range(points.map(({ eastM }) => eastM));
  const north = range(points.map(({ northM }) => northM));
  const unitsPerM = FILLED * Math.min(WIDTH / east.extentM, HEIGHT / north.extentM);
  return {
    unitsPerM,
    place: ({ eastM, northM }) => [
      Math.round(WIDTH / 2 + (eastM - east.middleM) * unitsPerM),
      Math.round(HEIGHT / 2 - (northM - north.middleM) * unitsPerM),
    ],
  };
}

function grid(square: number): string {
  const lines = (extent: number) =>
    Array.from({ length: Math.floor(extent / square) }, (_, index) => Math.round((index + 1) * square));
  return [
    ...lines(WIDTH).map((x) => `M${x} 0V${HEIGHT}`),
    ...lines(HEIGHT).map((y) => `M0 ${y}H${WIDTH}`),
  ].join('');
}

/** One path for each look. A stroke runs on to the first point of the next, unless a silence parts them. */
function strokes(points: readonly TrackPoint[], place: MapFrame['place']): Html[] {
  const paths = new Map<string, string>();
  points.forEach((point, index) => {
    const [previous, next] = [points[index - 1], points[index + 1]];
    const look = `route ${point.controller}${point.trusted ? '' : ' doubted'}`;
    const move = previous && isAlike(previous, point) ? '' : `M${place(point).join(' ')}`;
    const end = place(next?.leg === point.leg ? next : point).join(' ');
    paths.set(look, `${paths.get(look) ?? ''}${move} ${end}`);
  });
  return [...paths].map(([look, data]) => html`<path class="${look}" d="${new Html(data)}" />`);
}

function legend(points: readonly TrackPoint[]): Content {
  const present = CONTROLLERS.filter((each) => points.some(({ controller }) => controller === each));
  return [
    present.map((each) => html`<li><i class="${each}"></i>${CONTROLLER_WORDS[each].name}</li>`),
    points.some(({ trusted }) => !trusted) && html`<li><i class="doubted"></i>Readings not trusted</li>`,
  ];
}

function coordinates(location: LoggedLocation | undefined): Content {
  return location && `${location.latitude.toFixed(6)}, ${location.longitude.toFixed(6)}`;
}
