import { offsetNedM } from '../../geometry/place.js';
import { isSimplePolygon } from '../../geometry/region.js';
import type { Area } from '../../schema/area.js';
import type { SiteAreas } from '../../schema/site.js';
import type { Problem } from './yaml-problem.js';

function isTangled({ polygon, holes = [], polygon_from_origin_m: local }: Area): boolean {
  if (local) return !isSimplePolygon(local.map(([northM, eastM]) => [northM, eastM, 0]));
  return [...(polygon ? [polygon] : []), ...holes].some((ring) => {
    const corners = ring.map(([latitudeDeg, longitudeDeg]) => ({ latitudeDeg, longitudeDeg }));
    return !isSimplePolygon(corners.map((corner) => offsetNedM(corners[0] ?? corner, corner)));
  });
}

/** Each area of a contract or a site, with the keys that lead to it. */
export function areasIn(areas: SiteAreas): { area: Area; path: PropertyKey[] }[] {
  const lists = (['inside_any_of', 'inside_all_of', 'prohibited_zones'] as const).flatMap((key) =>
    (areas[key] ?? []).map((area, index) => ({ area, path: [key, index] })),
  );
  return areas.inclusion_fence
    ? [{ area: areas.inclusion_fence, path: ['inclusion_fence'] }, ...lists]
    : lists;
}

/** A field's corners in the wrong order make a bow tie, which leaves half of the field out. */
export function tangledArea(areas: SiteAreas): Problem | undefined {
  const tangled = areasIn(areas).find(({ area }) => isTangled(area));
  const message =
    'this polygon crosses itself or encloses nothing; list its corners in order around the area';
  return tangled && { path: [...tangled.path, 'polygon'], message };
}
