// What plain data of the schemas means. It is apart from them, so that the guard's process loads no zod.
import type { Area } from './area.js';
import type { FlowState } from './flow.js';
import type { SiteAreas } from './site.js';

export const isOpen = ({ state }: { state: FlowState }): boolean =>
  state === 'VALIDATING' || state === 'ESCALATED' || state === 'EXECUTING';

export const isFromOrigin = (area: Area): boolean =>
  (area.center_from_origin_m ?? area.polygon_from_origin_m) !== undefined;

/** The vehicle must be inside every one of them, each of which is the sum of its parts. */
export function fencesOf(site: SiteAreas): Area[][] {
  const whole = [site.inclusion_fence ?? [], site.inside_all_of ?? []].flat().map((fence) => [fence]);
  return site.inside_any_of ? [...whole, site.inside_any_of] : whole;
}
