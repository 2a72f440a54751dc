// A site from a file: our YAML, GeoJSON or a QGroundControl plan, told apart by what the file holds.
import clipping, { type Polygon } from 'polygon-clipping';
import type { Area } from '../../schema/area.js';
import { siteFileSchema, type SiteAreas } from '../../schema/site.js';
import { UsageError } from '../../schema/usage-error.js';
import { areasIn, tangledArea } from '../daemon/tangled-area.js';
import { readYaml } from '../daemon/yaml-file.js';
import { describeIssue, type Problem } from '../daemon/yaml-problem.js';
import { readYamlText } from '../daemon/yaml-text.js';
import { areasOf, type Drawing } from './drawn.js';
import { readGeoJson } from './geojson.js';
import { readPlan } from './qgc-plan.js';

const MAX_BYTES = 8 * 1024 * 1024;
/** Every setpoint is checked against those near it. */
const MAX_CORNERS = 20_000;
const JSON_NAME = /\.(json|geojson|plan)$/i;

const KIND = {
  noun: 'site file',
  schema: siteFileSchema,
  reference: 'docs/contracts.md',
  ifEmpty: 'for a site with no areas, write prohibited_zones: []',
  textKeys: ['name'],
};

function jsonIn(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!JSON_NAME.test(file)) return undefined;
    // V8 gives a position, or else quotes the text around the fault.
    const { message } = error as SyntaxError;
    const quoted = /, (?:\.\.\.)?"([^]*)"(?:\.\.\.)? is not/.exec(message)?.[1];
    const at =
      /position (\d+)/.exec(message)?.[1] ??
      (quoted ? text.indexOf(quoted) + quoted.length / 2 : text.length);
    throw new UsageError(
      `${file}:${text.slice(0, Number(at)).split('\n').length}: not valid JSON: ${message}`,
    );
  }
}

function drawingIn(text: string, file: string): Drawing | undefined {
  const document = jsonIn(text, file);
  if (typeof document !== 'object' || document === null) return undefined;
  if ('fileType' in document || 'geoFence' in document) return readPlan(document, file);
  return 'type' in document ? readGeoJson(document, file) : undefined;
}

function partThatIsNoPolygon({ inside_any_of: parts = [] }: SiteAreas): Problem | undefined {
  const index = parts.findIndex(({ polygon }) => !polygon);
  return index < 0
    ? undefined
    : { path: ['inside_any_of', index], message: 'each part of inside_any_of must be a polygon' };
}

/** Parts that touch or overlap become one, so that no edge is left inside the fence. */
function joined(parts: readonly Area[]): Area[] {
  const [first = [], ...others] = parts.map(({ polygon = [], holes = [] }): Polygon => [polygon, ...holes]);
  return clipping.union(first, ...others).map((rings) => {
    const [polygon, ...holes] = rings.map((ring) => ring.slice(0, -1));
    return { polygon, ...(holes.length > 0 && { holes }) };
  });
}

/** A fence of one part is `inclusion_fence`, from whatever kind of file. */
function plain({
  inclusion_fence,
  inside_any_of = [],
  inside_all_of = [],
  prohibited_zones,
}: SiteAreas): SiteAreas {
  const parts = inside_any_of.length > 1 ? joined(inside_any_of) : inside_any_of;
  const whole = [
    ...(inclusion_fence ? [inclusion_fence] : []),
    ...inside_all_of,
    ...(parts.length === 1 ? parts : []),
  ];
  return {
    ...(whole.length > 1 ? { inside_all_of: whole } : { inclusion_fence: whole[0] }),
    ...(parts.length > 1 && { inside_any_of: parts }),
    prohibited_zones,
  };
}

function checkCorners(areas: SiteAreas, file: string): void {
  const corners = areasIn(areas)
    .flatMap(({ area }) => [area.polygon, area.polygon_from_origin_m, ...(area.holes ?? [])])
    .flat();
  if (corners.filter(Boolean).length > MAX_CORNERS)
    throw new UsageError(`${file}: its areas have over ${MAX_CORNERS} corners in all; simplify them`);
}

/** @throws UsageError, which names the line or the feature that is wrong. */
export async function readSiteFile(file: string): Promise<{ areas: SiteAreas; leftOut: string[] }> {
  const text = await readYamlText(file, KIND.noun, MAX_BYTES);
  const drawing = drawingIn(text, file);
  if (drawing && text.includes('\ufffd')) {
    const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
    throw new UsageError(
      `${file}:${line}: this is not UTF-8, but perhaps Latin-1; save the site file as UTF-8`,
    );
  }
  if (drawing?.fences.length === 0 && drawing.zones.length === 0)
    throw new UsageError(`${drawing.leftOut[0] ?? file}: the file has no fence and no zone`);
  const areas = drawing
    ? areasOf(drawing, file)
    : readYaml(text, file, KIND, (read) => tangledArea(read) ?? partThatIsNoPolygon(read));
  checkCorners(areas, file);
  const site = plain(areas);
  checkCorners(site, file);
  const [issue] = siteFileSchema.safeParse(site, { reportInput: true }).error?.issues ?? [];
  if (issue) {
    const fault = describeIssue(issue, KIND).message;
    throw new UsageError(`${file}: once the parts of its fence are joined, ${fault}; simplify them`);
  }
  return { areas: site, leftOut: drawing?.leftOut ?? [] };
}
