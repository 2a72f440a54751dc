// The site: the fence and the zones that bind every agent, and every path that the guard flies itself.
import { z } from 'zod';
import { areaSchema, zonesSchema } from './area.js';
import { unquoted } from './lenient.js';

const SITE_FORMAT_VERSION = 1;
/** A surveyed boundary has more corners than a contract's. */
const MAX_CORNERS = 2000;
const MAX_PARTS = 100;

const area = areaSchema(MAX_CORNERS);
const parts = z.array(area).min(1).max(MAX_PARTS).optional();

const areas = {
  inclusion_fence: area.optional(),
  inside_any_of: parts.describe('A fence in several parts, which are polygons that do not overlap'),
  inside_all_of: parts.describe('Several fences, each of which holds'),
  prohibited_zones: zonesSchema(MAX_CORNERS),
};
export type SiteAreas = z.infer<z.ZodObject<typeof areas>>;

export const siteFileSchema = z.strictObject({
  format_version: unquoted(z.literal(SITE_FORMAT_VERSION)).optional(),
  ...areas,
});

export const siteSchema = z.object({
  version: z.int().describe('Counts the sites of this ledger, from 1'),
  set_at: z.string(),
  ...areas,
});
export type Site = z.infer<typeof siteSchema>;
