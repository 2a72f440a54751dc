// The ground from above: the areas in force, and over them the track.
import { middleOf } from '../../../geometry/outline.js';
import { horizontalLength, type Vector3 } from '../../../geometry/vector.js';
import type { Boundary } from '../../../wording/areas.js';
import { distance, roundStep } from '../../../wording/figures.js';
import type { FlightSummary } from '../summary.js';
import { isAlike, type TrackPoint } from '../track.js';
import type { ToldExcursion } from './excursions.js';
import { Html, html } from './html.js';

const WIDTH = 1500;
const HEIGHT = 1000;
/** Of the map, leaving room for the labels. */
const FILLED = 0.8;
/** A hover's jitter must not fill the map. */
const MIN_EXTENT_M = 4;
/** The map is fitted to a fence or a zone that reaches no further than this, or than twice the track. */
const FITTED_AREA_M = 250;
const MAX_BADGES = 30;
const MAX_NAMED_ZONES = 12;

type Place = (nedM: Vector3) => [x: number, y: number];

const nedOf = ({ northM, eastM }: TrackPoint): Vector3 => [northM, eastM, 0];
const edgeOf = ({ rings: [edge = []] }: Boundary) => edge;

function rangeOf(values: readonly number[]): [low: number, high: number] {
  return [
    values.reduce((a, b) => Math.min(a, b), Infinity),
    values.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
}

function frameAround(places: readonly Vector3[]): { unitsPerM: number; place: Place } {
  const extent = (axis: 0 | 1) => {
    const [low, high] = rangeOf(places.map((each) => each[axis]));
    return { middleM: (low + high) / 2, spanM: Math.max(high - low, MIN_EXTENT_M) };
  };
  const [north, east] = [extent(0), extent(1)];
  const unitsPerM = FILLED * Math.min(WIDTH / east.spanM, HEIGHT / north.spanM);
  return {
    unitsPerM,
    place: ([northM, eastM]) => [
      Math.round(WIDTH / 2 + (eastM - east.middleM) * unitsPerM),
      Math.round(HEIGHT / 2 - (northM - north.middleM) * unitsPerM),
    ],
  };
}

function reachesMap(edge: readonly Vector3[], place: Place): boolean {
  const [[left, right], [top, bottom]] = [
    rangeOf(edge.map((each) => place(each)[0])),
    rangeOf(edge.map((each) => place(each)[1])),
  ];
  return right > 0 && left < WIDTH && bottom > 0 && top < HEIGHT;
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
function strokes(points: readonly TrackPoint[], place: Place): Html[] {
  const paths = new Map<string, string>();
  points.forEach((point, index) => {
    const [previous, next] = [points[index - 1], points[index + 1]];
    const look = `route ${point.controller}${point.trusted ? '' : ' doubted'}`;
    const move = previous && isAlike(previous, point) ? '' : `M${place(nedOf(point)).join(' ')}`;
    const end = place(nedOf(next?.leg === point.leg ? next : point)).join(' ');
    paths.set(look, `${paths.get(look) ?? ''}${move} ${end}`);
  });
  return [...paths].map(([look, data]) => html`<path class="${look}" d="${new Html(data)}" />`);
}

function outline(
  { rule, zone, label, rings }: Boundary,
  place: Place,
  excursions: readonly ToldExcursion[],
): Html {
  const isCrossed = excursions.some((each) => each.zone === zone && (zone !== null || each.rule === rule));
  const data = rings.map((ring) => `M${ring.flatMap(place).join(' ')}z`).join('');
  const look = `${zone === null ? 'fence' : 'zone'}${isCrossed ? ' crossed' : ''}`;
  return html`<path class="${look}" d="${new Html(data)}"><title>${label}</title></path>`;
}

/** `boundaries` are those that reach the map. */
export function trackMap(
  { ground, interventions }: FlightSummary,
  [first, last]: [TrackPoint, TrackPoint],
  excursions: readonly ToldExcursion[],
): { map: Html; boundaries: Boundary[] } {
  const { points } = ground.track;
  const flown = points.map(nedOf);
  const reachM = Math.max(FITTED_AREA_M, 2 * rangeOf(flown.map(horizontalLength))[1]);
  const all = ground.boundaries;
  const near = all
    .filter(({ rule }) => rule !== 'max_distance_from_home_m')
    .map(edgeOf)
    .filter((edge) => edge.every((corner) => horizontalLength(corner) < reachM));
  const { place, unitsPerM } = frameAround([...flown, ...near.flat()]);
  const boundaries = all.filter((each) => reachesMap(edgeOf(each), place));

  const at = (nedM: Vector3) => {
    const [x, y] = place(nedM);
    const isOnMap = x >= 0 && x <= WIDTH && y >= 0 && y <= HEIGHT;
    return isOnMap
      ? `left:${((100 * x) / WIDTH).toFixed(1)}%;top:${((100 * y) / HEIGHT).toFixed(1)}%`
      : 'display:none';
  };
  const atTime = (atS: number) => at(nedOf(points.find(({ timeS }) => timeS >= atS) ?? last));
  const zones = boundaries.filter(({ zone }) => zone !== null);
  const names = (zones.length > MAX_NAMED_ZONES ? [] : zones).map(
    (zone) => html`<bdi class="name" style="${at(middleOf(edgeOf(zone)))}">${zone.label}</bdi>`,
  );
  const badges = interventions.listed
    .slice(0, MAX_BADGES)
    .map(
      ({ number, startS }) =>
        html`<a class="badge" href="#intervention-${number}" style="${atTime(startS)}">${number}</a>`,
    );
  const crossings = excursions
    .filter(({ isApproved }) => !isApproved)
    .slice(0, MAX_BADGES)
    .map(
      ({ startS }) =>
        html`<span class="pin crossing" title="It crossed a limit here" style="${atTime(startS)}"></span>`,
    );
  const photos = ground.photosNedM.map((nedM) => `M${place(nedM).join(' ')}h0`).join('');
  const squareM = roundStep(WIDTH / 12 / unitsPerM);
  const map = html`<div class="map">
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="The ground track, seen from above">
      <path class="grid" d="${grid(squareM * unitsPerM)}" />
      ${boundaries.map((each) => outline(each, place, excursions))} ${strokes(points, place)}
      ${photos !== '' && html`<path class="photos" d="${new Html(photos)}" />`}
    </svg>
    ${names} ${badges} ${crossings}
    <span class="pin" title="First position" style="${at(nedOf(first))}"></span>
    <span class="pin last" title="Last position" style="${at(nedOf(last))}"></span>
    <span class="scale">${ground.isOnGlobe && '↑ North · '}1 square = ${distance(squareM)}</span>
  </div>`;
  return { map, boundaries };
}
