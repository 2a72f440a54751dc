// The areas of a file that another program wrote, each with the place that an error should name.
import { z } from 'zod';
import type { Area, Zone } from '../../schema/area.js';
import { siteFileSchema, type SiteAreas } from '../../schema/site.js';
import { UsageError } from '../../schema/usage-error.js';
import { tangledArea } from '../daemon/tangled-area.js';
import { describeIssue } from '../daemon/yaml-problem.js';

export interface Drawing {
  /** Several fences are one area in GeoJSON, and each holds by itself for an autopilot. */
  fenceKey: 'inside_any_of' | 'inside_all_of';
  fences: { place: string; area: Area }[];
  zones: { place: string; area: Partial<Record<keyof Zone, unknown>> }[];
  /** What the file holds that is no area. */
  leftOut: string[];
}

const KIND = { noun: 'site', schema: siteFileSchema, reference: 'docs/contracts.md', ifEmpty: '' };

/** @throws UsageError, which begins with the place and the path in it. */
export function shaped<T>(schema: z.ZodType<T>, value: unknown, place: string): T {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const at = issue && issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ` : '';
  throw new UsageError(`${place}: ${at}${issue?.message.replace(/^Invalid input: /, '') ?? 'not valid'}`);
}

/** @throws UsageError for the first area that a YAML file would be refused for. */
export function areasOf({ fenceKey, fences, zones }: Drawing, file: string): SiteAreas {
  const lists = { [fenceKey]: fences, prohibited_zones: zones };
  const placeOf = ([key, index]: PropertyKey[]) => lists[String(key)]?.[Number(index)]?.place ?? file;
  const result = siteFileSchema.safeParse(
    {
      [fenceKey]: fences.length > 0 ? fences.map(({ area }) => area) : undefined,
      prohibited_zones: zones.map(({ area }) => area),
    },
    { reportInput: true },
  );
  const [issue] = result.error?.issues ?? [];
  if (issue) {
    const path = issue.path.length > 2 ? issue.path.slice(2) : issue.path;
    throw new UsageError(`${placeOf(issue.path)}: ${describeIssue({ ...issue, path }, KIND).message}`);
  }
  const areas = result.data as SiteAreas;
  const tangled = tangledArea(areas);
  if (tangled) throw new UsageError(`${placeOf(tangled.path)}: ${tangled.message}`);
  return areas;
}
