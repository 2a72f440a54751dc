import type { Coordinates } from '../../../geometry/place.js';
import type { Boundary } from '../../../wording/areas.js';
import { coordinates, distance, moment } from '../../../wording/figures.js';
import { CONTROLLERS } from '../control.js';
import type { FlightSummary } from '../summary.js';
import type { TrackPoint } from '../track.js';
import { CONTROLLER_WORDS } from './controller-words.js';
import type { ToldExcursion } from './excursions.js';
import { type Content, type Html, html } from './html.js';
import { trackMap } from './track-map.js';

const placeWords = (place: Coordinates | undefined) =>
  place && coordinates(place.latitudeDeg, place.longitudeDeg);

export function trackSection(flight: FlightSummary, excursions: readonly ToldExcursion[] = []): Html {
  const { track, isOnGlobe, firstPlace, lastPlace } = flight.ground;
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
  const { map, boundaries } = trackMap(flight, [first, last], excursions);
  return html`<section>
    <h2>Where it flew</h2>
    <div class="panel track">
      ${map}
      <div>
        <ul class="legend">
          ${legend(points, boundaries)}
          ${flight.ground.photosNedM.length > 0 && html`<li><i class="photo"></i>Photo</li>`}
          ${excursions.some(({ isApproved }) => !isApproved) && html`<li><span class="pin crossing"></span>It crossed a limit</li>`}
        </ul>
        <dl>
          <dt>Furthest from the start</dt>
          <dd>${distance(Math.max(...points.map(fromStartM)))}</dd>
          <dt><span class="pin"></span>First position, at ${moment(first.timeS, flight.durationS)}</dt>
          <dd>${isOnGlobe ? placeWords(firstPlace) : 'the start'}</dd>
          <dt><span class="pin last"></span>Last position, at ${moment(last.timeS, flight.durationS)}</dt>
          <dd>${isOnGlobe ? placeWords(lastPlace) : `${distance(fromStartM(last))} from the start`}</dd>
        </dl>
        <p class="note">
          This is where the vehicle believed it was. After a sensor fails, it may really have been elsewhere.
          ${!isOnGlobe && "For want of GPS, the map is in the vehicle's own frame: up may not be north."}
        </p>
      </div>
    </div>
  </section>`;
}

function legend(points: readonly TrackPoint[], boundaries: readonly Boundary[]): Content {
  const present = CONTROLLERS.filter((each) => points.some(({ controller }) => controller === each));
  const fences = new Set(boundaries.flatMap(({ zone, label }) => (zone === null ? label : [])));
  return [
    present.map((each) => html`<li><i class="${each}"></i>${CONTROLLER_WORDS[each].name}</li>`),
    points.some(({ trusted }) => !trusted) && html`<li><i class="doubted"></i>Readings not trusted</li>`,
    [...fences].map((label) => html`<li><i class="fence"></i>${label}</li>`),
    boundaries.some(({ zone }) => zone !== null) && html`<li><i class="zone"></i>Prohibited zone</li>`,
  ];
}
