// The fences and zones in force, as the console, the report and the export draw and name them.
import { circleOutline, type Datum, type DrawnArea, outlineOf } from '../geometry/outline.js';
import type { Vector3 } from '../geometry/vector.js';
import { exact } from './figures.js';

type DrawnZone = DrawnArea & { name: string; floor_above_home_m?: number; ceiling_above_home_m?: number };

/** A contract's limits, or the site. */
export interface Areas {
  prohibited_zones: readonly DrawnZone[];
  inclusion_fence?: DrawnArea;
  inside_any_of?: readonly DrawnArea[];
  inside_all_of?: readonly DrawnArea[];
  max_distance_from_home_m?: number;
}

export interface Boundary {
  rule: 'prohibited_zones' | 'inclusion_fence' | 'max_distance_from_home_m';
  /** Null for a fence. */
  zone: string | null;
  label: string;
  /** The edge, and then each hole. */
  rings: Vector3[][];
  floorM?: number;
  ceilingM?: number;
}

function zoneLabel({ name, floor_above_home_m: floorM, ceiling_above_home_m: ceilingM }: DrawnZone): string {
  const heights = [
    ...(floorM === undefined ? [] : [`above ${exact(floorM, 'm')}`]),
    ...(ceilingM === undefined ? [] : [`below ${exact(ceilingM, 'm')}`]),
  ];
  return heights.length > 0 ? `${name} (${heights.join(', ')})` : name;
}

/** One that several share is given once. `homeNedM` is where home lies from the datum, if that is known. */
export function boundariesOf(all: readonly Areas[], datum: Datum, homeNedM: Vector3 | undefined): Boundary[] {
  const distinct = <T>(items: T[]) => [
    ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
  ];
  const rangesM = distinct(all.flatMap((areas) => areas.max_distance_from_home_m ?? []));
  const fences = distinct(
    all.flatMap((areas) =>
      [areas.inclusion_fence ?? [], areas.inside_any_of ?? [], areas.inside_all_of ?? []].flat(),
    ),
  );
  return [
    ...rangesM.map((rangeM): Boundary => {
      const rings = homeNedM ? [circleOutline(homeNedM, rangeM)] : [];
      return {
        rule: 'max_distance_from_home_m',
        zone: null,
        label: `Limit: ${exact(rangeM, 'm')} from home`,
        rings,
      };
    }),
    ...fences.map((fence): Boundary => ({
      rule: 'inclusion_fence',
      zone: null,
      label: 'Fence',
      rings: outlineOf(fence, datum),
    })),
    ...distinct(all.flatMap((areas) => areas.prohibited_zones)).map((zone): Boundary => ({
      rule: 'prohibited_zones',
      zone: zone.name,
      label: zoneLabel(zone),
      rings: outlineOf(zone, datum),
      floorM: zone.floor_above_home_m,
      ceilingM: zone.ceiling_above_home_m,
    })),
  ].filter(({ rings }) => rings.length > 0);
}

/** Follows "is" or "went". */
export function trespassWords({ rule, zone }: { rule: string; zone: string | null }): string {
  if (zone !== null) return `inside the prohibited zone “${zone}”`;
  if (rule === 'max_altitude_above_home_m') return 'above its height limit';
  return rule === 'max_distance_from_home_m' ? 'beyond its distance limit' : 'outside its fence';
}
