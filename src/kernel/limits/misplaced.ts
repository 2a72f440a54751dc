// Areas that can't be meant as they are written. Most were pasted in GeoJSON's order, longitude first.
import { apartM, type Coordinates } from '../../geometry/place.js';
import type { Area } from '../../schema/area.js';
import type { SiteAreas } from '../../schema/site.js';
import { fencesOf } from '../../schema/readings.js';
import type { Terms } from './terms.js';

export interface Misplaced {
  /** Undefined for the site's. */
  agentId: string | undefined;
  /** It is far away, and would be here with its coordinates swapped. Nothing may fly by it. */
  isSwapped: boolean;
  /** A ground station shows the words before the semicolon. */
  message: string;
}

const FAR_M = 10_000;
/** Where latitude and longitude are nearly equal, a swap moves an area by little. */
const DOUBTFUL_M = 1000;
const MUCH_NEARER = 10;

/** No part of the area is nearer than this. NaN for one that is not on the globe. */
function gapM({ center, radius_m = 0, polygon = [] }: Area, here: Coordinates, swapped: boolean): number {
  const places = (center ? [center] : polygon).map(([first, second]) =>
    swapped ? { latitudeDeg: second, longitudeDeg: first } : { latitudeDeg: first, longitudeDeg: second },
  );
  const [anchor] = places;
  if (!anchor || Math.abs(anchor.latitudeDeg) > 90) return NaN;
  const extentM = places.reduce((most, place) => Math.max(most, apartM(anchor, place)), radius_m);
  return Math.max(0, apartM(here, anchor) - extentM);
}

/** Undefined for an area that is near enough, and could not be nearer for a swap. */
export function misplacementOf(parts: readonly Area[], here: Coordinates) {
  const leastM = (swapped: boolean) => Math.min(...parts.map((part) => gapM(part, here, swapped)));
  const awayM = leastM(false);
  if (!(awayM > DOUBTFUL_M)) return undefined;
  const looksSwapped = leastM(true) < Math.min(FAR_M, awayM / MUCH_NEARER);
  return looksSwapped || awayM >= FAR_M
    ? { awayM, looksSwapped, isSwapped: looksSwapped && awayM >= FAR_M }
    : undefined;
}

export function misplacedAreas(
  areas: SiteAreas,
  agentId: string | undefined,
  here: Coordinates,
): Misplaced[] {
  const named = [
    ...areas.prohibited_zones.map((area) => ({ title: `zone "${area.name}"`, parts: [area] })),
    ...fencesOf(areas).map((parts) => ({ title: 'inclusion_fence', parts })),
  ];
  return named.flatMap(({ title, parts }) => {
    const found = misplacementOf(parts, here);
    if (!found) return [];
    const { awayM, looksSwapped, isSwapped } = found;
    const where = `in ${agentId === undefined ? 'the site' : `the contract of ${agentId}`} it is ${Math.round(awayM / 1000)} km from the vehicle`;
    const message = looksSwapped
      ? `swapped ${title}; ${where}, and would be near it with latitude and longitude swapped`
      : `far ${title}; ${where}`;
    return [{ agentId, isSwapped, message }];
  });
}

/** Only a memo, so that the same terms are one object and their layout is kept. */
const stripped = new WeakMap<Terms, { here: Coordinates; terms: Terms }>();

export function withoutSwappedFences(whole: Terms, here: Coordinates): Terms {
  const known = stripped.get(whole);
  if (known?.here === here) return known.terms;
  const holds = (...parts: Area[]) => !misplacementOf(parts, here)?.isSwapped;
  const kept = (fence: Area | undefined) => (fence && holds(fence) ? fence : undefined);
  const site = whole.site && {
    ...whole.site,
    inclusion_fence: kept(whole.site.inclusion_fence),
    inside_all_of: whole.site.inside_all_of?.filter((fence) => holds(fence)),
    inside_any_of: holds(...(whole.site.inside_any_of ?? [])) ? whole.site.inside_any_of : undefined,
  };
  const terms = { ...whole, inclusion_fence: kept(whole.inclusion_fence), site };
  stripped.set(whole, { here, terms });
  return terms;
}
