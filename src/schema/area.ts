// Fences and zones, as a contract or the site gives them. The keys are public: add to them, never rename them.
import { z } from 'zod';
import { list, unquoted } from './lenient.js';

const MAX_ZONES = 1000;
const MAX_HOLES = 200;

const number = (min: number, max: number) => unquoted(z.number().min(min).max(max));

const LATITUDE = 'a latitude is from -90 to 90; a place is [latitude, longitude], so are they swapped?';
const coordinates = z
  .tuple([
    unquoted(
      z
        .number()
        .refine((degrees) => Math.abs(degrees) <= 90, LATITUDE)
        .meta({ minimum: -90, maximum: 90 }),
    ),
    number(-180, 180),
  ])
  .describe('[latitude, longitude] in degrees');
const offset = z
  .tuple([number(-1e5, 1e5), number(-1e5, 1e5)])
  .describe("[north, east] in metres from the estimator's origin");
const height = number(-1e4, 1e5).optional();

function shapeKeys(maxCorners: number) {
  const ring = (corner: typeof coordinates) => z.array(corner).min(3).max(maxCorners);
  return {
    center: coordinates.optional(),
    radius_m: number(0.1, 1e6).optional(),
    polygon: ring(coordinates).optional(),
    holes: z.array(ring(coordinates)).max(MAX_HOLES).optional().describe('Polygons cut out of `polygon`'),
    center_from_origin_m: offset.optional(),
    polygon_from_origin_m: ring(offset).optional(),
  };
}

/** A circle or a polygon, on the globe or in the estimator's local frame. */
export type Area = z.infer<z.ZodObject<ReturnType<typeof shapeKeys>>>;
/** With no floor it reaches down to the ground, and with no ceiling up for ever. */
export type Zone = Area & { name: string; floor_above_home_m?: number; ceiling_above_home_m?: number };

function hasOneShape(area: Area): boolean {
  const places = [area.center, area.polygon, area.center_from_origin_m, area.polygon_from_origin_m];
  const isCircle = (area.center ?? area.center_from_origin_m) !== undefined;
  return (
    places.filter(Boolean).length === 1 &&
    isCircle === (area.radius_m !== undefined) &&
    (!area.holes || area.polygon !== undefined)
  );
}
const ONE_SHAPE =
  'give center and radius_m, or else polygon (indoors: center_from_origin_m, polygon_from_origin_m)';

export const areaSchema = (maxCorners: number) =>
  z.strictObject(shapeKeys(maxCorners)).refine(hasOneShape, ONE_SHAPE);

export const zonesSchema = (maxCorners: number) =>
  list(
    z
      .strictObject({
        name: z.string().trim().min(1).max(100).normalize('NFC'),
        ...shapeKeys(maxCorners),
        floor_above_home_m: height.describe('Left out: from the ground'),
        ceiling_above_home_m: height.describe('Left out: at any height'),
      })
      .refine(hasOneShape, ONE_SHAPE)
      .refine((zone) => !((zone.floor_above_home_m ?? NaN) >= (zone.ceiling_above_home_m ?? NaN)), {
        error: 'it must be over floor_above_home_m',
        path: ['ceiling_above_home_m'],
      }),
    MAX_ZONES,
  );
