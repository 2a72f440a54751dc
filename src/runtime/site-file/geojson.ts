// GeoJSON (RFC 7946), whose positions are [longitude, latitude]. Each polygon is a zone, or else a part of the fence.
import { z } from 'zod';
import type { Area } from '../../schema/area.js';
import { flag, unquoted } from '../../schema/lenient.js';
import { UsageError } from '../../schema/usage-error.js';
import { type Drawing, shaped } from './drawn.js';

const MAX_NAME_LENGTH = 100;
const OTHER_GEOMETRIES = ['Point', 'MultiPoint', 'LineString', 'MultiLineString'];

const NOT_DEGREES = 'a position is [longitude, latitude] in degrees; export the file in WGS 84 (EPSG:4326)';
const angle = (most: number) => unquoted(z.number().min(-most, NOT_DEGREES).max(most, NOT_DEGREES));
const position = z.tuple([angle(180), angle(90)], z.unknown());
const rings = z.array(z.array(position).min(3, 'a polygon needs at least 3 corners')).min(1);

const node = z.looseObject({ type: z.string() });
const properties = z.record(z.string(), z.unknown()).nullish();

/** A GIS table gives every feature every column, and leaves the unused ones empty. */
function columnsOf(given: z.infer<typeof properties>): Record<string, unknown> {
  const filled = Object.entries(given ?? {}).filter(([, value]) => value !== null && value !== '');
  return Object.fromEntries(filled.map(([key, value]) => [key.trim().toLowerCase(), value]));
}

function areaOf([outer = [], ...holes]: z.infer<typeof rings>): Area {
  const ring = (positions: typeof outer) => {
    const corners = positions.map(([longitude, latitude]): [number, number] => [latitude, longitude]);
    return String(corners[0]) === String(corners.at(-1)) ? corners.slice(0, -1) : corners;
  };
  return { polygon: ring(outer), ...(holes.length > 0 && { holes: holes.map(ring) }) };
}

function polygonsIn(value: unknown, place: string, drawing: Drawing): Area[] {
  const geometry = shaped(node, value, `${place}, geometry`);
  const at = <T>(key: string, schema: z.ZodType<T>) => shaped(schema, geometry[key], `${place}, ${key}`);
  if (geometry.type === 'Polygon') return [areaOf(at('coordinates', rings))];
  if (geometry.type === 'MultiPolygon') return at('coordinates', z.array(rings)).map(areaOf);
  if (geometry.type === 'GeometryCollection')
    return at('geometries', z.array(z.unknown())).flatMap((each) => polygonsIn(each, place, drawing));
  if (!OTHER_GEOMETRIES.includes(geometry.type))
    throw new UsageError(`${place}: ${JSON.stringify(geometry.type)} is not a GeoJSON geometry`);
  drawing.leftOut.push(`${place} is a ${geometry.type}, and only a polygon is an area`);
  return [];
}

function addFeature(drawing: Drawing, value: unknown, index: number, file: string): void {
  const feature = shaped(
    z.object({ properties, geometry: z.unknown() }),
    value,
    `${file}: feature ${index + 1}`,
  );
  const { name: named, inclusion, floor_above_home_m, ceiling_above_home_m } = columnsOf(feature.properties);
  const name =
    typeof named === 'string' || typeof named === 'number'
      ? String(named).trim().slice(0, MAX_NAME_LENGTH)
      : '';
  const place = `${file}: feature ${index + 1}${name && ` (${JSON.stringify(name)})`}`;
  if (feature.geometry === null) {
    drawing.leftOut.push(`${place} has no geometry`);
    return;
  }
  const areas = polygonsIn(feature.geometry, place, drawing);
  // A shapefile has no booleans, and exports 1 and 0.
  const isFence = shaped(
    flag(false),
    typeof inclusion === 'number' ? String(inclusion) : inclusion,
    `${place}, inclusion`,
  );
  if (isFence && (floor_above_home_m ?? ceiling_above_home_m) !== undefined)
    throw new UsageError(`${place}: only a zone has a floor or a ceiling; limit the height in each contract`);
  for (const area of areas) {
    if (isFence) drawing.fences.push({ place, area });
    else
      drawing.zones.push({
        place,
        area: { name: name || `zone ${index + 1}`, ...area, floor_above_home_m, ceiling_above_home_m },
      });
  }
}

export function readGeoJson(document: { type: unknown; features?: unknown }, file: string): Drawing {
  const drawing: Drawing = { fenceKey: 'inside_any_of', fences: [], zones: [], leftOut: [] };
  const features =
    document.type === 'FeatureCollection'
      ? shaped(z.array(z.unknown()), document.features, `${file}: features`)
      : [document.type === 'Feature' ? document : { geometry: document }];
  features.forEach((feature, index) => addFeature(drawing, feature, index, file));
  return drawing;
}
