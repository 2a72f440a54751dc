// The geofence of a QGroundControl plan, whose positions are [latitude, longitude]. Its mission is left alone.
import { z } from 'zod';
import { flag, unquoted } from '../../schema/lenient.js';
import { type Drawing, shaped } from './drawn.js';

const number = unquoted(z.number());
const position = z
  .tuple([number, number], z.unknown())
  .transform(([latitude, longitude]): [number, number] => [latitude, longitude]);
const inclusion = flag(false).unwrap();

const planSchema = z.object({
  geoFence: z
    .object({
      polygons: z.array(z.object({ inclusion, polygon: z.array(position) })).default([]),
      circles: z
        .array(z.object({ inclusion, circle: z.object({ center: position, radius: number }) }))
        .default([]),
      polygon: z.array(position).default([]).describe("Version 1's only area, which is a fence"),
    })
    .prefault({}),
});

export function readPlan(document: unknown, file: string): Drawing {
  const { polygons, circles, polygon } = shaped(planSchema, document, file).geoFence;
  const areas = [
    ...(polygon.length > 0 ? [{ name: 'polygon', isFence: true, area: { polygon } }] : []),
    ...polygons.map((each, index) => ({
      name: `polygon ${index + 1}`,
      isFence: each.inclusion,
      area: { polygon: each.polygon },
    })),
    ...circles.map(({ circle: { center, radius }, inclusion: isFence }, index) => ({
      name: `circle ${index + 1}`,
      isFence,
      area: { center, radius_m: radius },
    })),
  ].map((each) => ({ ...each, place: `${file}: geoFence, ${each.name}` }));
  return {
    // As in PX4's geofence.cpp, and in ArduPilot unless FENCE_OPTIONS says otherwise.
    fenceKey: 'inside_all_of',
    fences: areas.filter(({ isFence }) => isFence),
    zones: areas
      .filter(({ isFence }) => !isFence)
      .map(({ place, name, area }) => ({ place, area: { name, ...area } })),
    leftOut: [],
  };
}
