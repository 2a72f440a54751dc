// What the map shows, as layers. Their looks are in the style sheet.
import * as L from 'leaflet';
import { middleOf } from '../../../../geometry/outline.js';
import { type Coordinates, offsetNedM, placeAt } from '../../../../geometry/place.js';
import type { Vector3 } from '../../../../geometry/vector.js';
import type { TrackPage } from '../../../../schema/api.js';
import type { Flow, Photo, Point } from '../../../../schema/flow.js';
import type { MapSpot, Observed, Trespass } from '../../../../schema/views.js';
import type { Boundary } from '../../../../wording/areas.js';
import { nedOf } from '../places.js';
import { driftM } from '../seen.js';

const MAX_NAMED_ZONES = 30;

export function latLngAt(home: Coordinates, nedM: Vector3): L.LatLng {
  const { latitudeDeg, longitudeDeg } = placeAt(home, nedM);
  // Across the antimeridian it stays beside home.
  return L.latLng(latitudeDeg, longitudeDeg - 360 * Math.round((longitudeDeg - home.longitudeDeg) / 360));
}

/** By its coordinates if it has any, since home moves. */
export function latLngOf(home: Coordinates, spot: Pick<Photo, keyof MapSpot>): L.LatLng {
  const {
    latitude_deg: latitudeDeg,
    longitude_deg: longitudeDeg,
    north_of_home_m: northM,
    east_of_home_m: eastM,
  } = spot;
  const isOnGlobe = latitudeDeg !== null && longitudeDeg !== null;
  return latLngAt(
    home,
    isOnGlobe ? offsetNedM(home, { latitudeDeg, longitudeDeg }) : [northM ?? 0, eastM ?? 0, 0],
  );
}

/** Its text stays text. */
function pin(at: L.LatLng, className: string, text = '', zIndexOffset = 0): L.Marker {
  const html = Object.assign(document.createElement('span'), { textContent: text });
  const icon = L.divIcon({ html, className: `pin ${className}`, iconSize: [0, 0] });
  return L.marker(at, { icon, interactive: false, keyboard: false, zIndexOffset });
}

const stroke = (className: string) => ({ className, interactive: false, smoothFactor: 0.5 });
const line = (places: L.LatLng[] | L.LatLng[][], className: string) => L.polyline(places, stroke(className));

export function areaLayers(
  home: Coordinates,
  boundaries: readonly Boundary[],
  trespasses: readonly Trespass[],
): L.Layer[] {
  const zones = boundaries.filter(({ zone }) => zone !== null);
  const shapes = boundaries.map(({ rule, zone, rings }) => {
    const isBroken = trespasses.some((each) => each.zone === zone && (zone !== null || each.rule === rule));
    const className = `${zone === null ? 'fence' : 'zone'} ${isBroken ? 'broken' : ''}`;
    return L.polygon(
      rings.map((ring) => ring.map((corner) => latLngAt(home, corner))),
      stroke(className),
    );
  });
  const names = (zones.length > MAX_NAMED_ZONES ? [] : zones).map(({ label, rings: [edge = []] }) =>
    pin(latLngAt(home, middleOf(edge)), 'name', label),
  );
  return [...shapes, ...names, pin(L.latLng(home.latitudeDeg, home.longitudeDeg), 'home', 'H')];
}

/** Dotted wherever the position was not trusted, or not heard. */
export function trackLayers(home: Coordinates, points: TrackPage['points']): L.Layer[] {
  const strokes = { trusted: [] as L.LatLng[][], doubted: [] as L.LatLng[][] };
  points.forEach((point, index) => {
    const last = points[index - 1];
    const own = strokes[point.trusted ? 'trusted' : 'doubted'];
    if (last?.trusted !== point.trusted) own.push(last ? [latLngOf(home, last)] : []);
    own.at(-1)?.push(latLngOf(home, point));
  });
  return [line(strokes.trusted, 'track'), line(strokes.doubted, 'track doubted')];
}

export function pathLayers(home: Coordinates, path: readonly Point[], className: string): L.Layer[] {
  const places = path.map((point) => latLngAt(home, nedOf(point)));
  const end = places.at(-1);
  return end ? [line(places, className), pin(end, `end ${className}`)] : [];
}

/** Each dot is a stroke of no length, so that thousands are one element. */
const dots = (places: readonly L.LatLng[], className: string) =>
  L.polyline(
    places.map((place) => [place, place]),
    { ...stroke(className), smoothFactor: 0 },
  );

/** The part of the path that lies behind is faint. */
export function flownLayers(
  home: Coordinates,
  { path, progress, planned_photos: planned = [] }: Flow,
): L.Layer[] {
  const passed = progress ? Math.max(0, path.length - (progress.of - progress.waypoint + 1) - 1) : 0;
  const at = (point: Point) => latLngAt(home, nedOf(point));
  return [
    line(path.slice(0, passed + 1).map(at), 'path behind'),
    ...pathLayers(home, path.slice(passed), 'path'),
    dots(planned.map(at), 'planned-photos'),
  ];
}

export function photoLayers(home: Coordinates, photos: readonly Photo[]): L.Layer[] {
  const placed = photos.filter((photo) => (photo.latitude_deg ?? photo.north_of_home_m) !== null);
  return [
    dots(
      placed.map((photo) => latLngOf(home, photo)),
      'photos',
    ),
  ];
}

export function vehicleLayers(home: Coordinates, { place, vehicle }: Observed): L.Layer[] {
  if (!place) return [];
  const craft = pin(latLngOf(home, place), `craft ${place.trusted ? '' : 'doubted'}`, '', 1000);
  craft.on('add', () => craft.getElement()?.style.setProperty('--heading', `${vehicle.heading_deg ?? 0}deg`));
  const { last_trusted: last } = place;
  if (!last) return [craft];
  const search = L.circle(latLngOf(home, last), {
    radius: driftM(last),
    className: 'search',
    interactive: false,
  });
  return [search, pin(latLngOf(home, last), 'last-trusted', '✕'), craft];
}
