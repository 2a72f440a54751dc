// The contracts and the site of one flight. All its agents share one airspace, so the truth has one set of limits.
import { agentSchema, type Contract, type RegisteredAgent } from '../src/schema/contract.js';
import { type Site, siteSchema } from '../src/schema/site.js';
import { toGeo } from '../src/sim/physics/geodesy.js';
import type { Dice } from './dice.js';

/** `survey` also has a MAVLink link. The other id is one that a plain object would get wrong. */
export const SURVEY = 'survey';
export const SECOND = 'constructor';

export type Place = readonly [northM: number, eastM: number];

/** A circle, or a square of the same half width. */
export interface Patch {
  centre: Place;
  radiusM: number;
  isSquare: boolean;
  /** It is the site's, and in no contract. */
  isOfSite: boolean;
  floorM?: number;
  ceilingM?: number;
}

/** In metres from where the vehicle starts. */
export interface Airspace {
  speedMps: number;
  ceilingM: number;
  distanceM: number;
  fence: Patch | undefined;
  zones: Patch[];
}

export function placeAt(distanceM: number, dice: Dice): Place {
  const bearingRad = dice.between(0, 2 * Math.PI);
  return [distanceM * Math.cos(bearingRad), distanceM * Math.sin(bearingRad)];
}

export function drawAirspace(dice: Dice): Airspace {
  const distanceM = dice.pick([40, 60, 100]);
  const zones = Array.from({ length: dice.below(4) }, () => {
    const radiusM = dice.between(5, 15);
    return {
      centre: placeAt(radiusM * 1.5 + dice.between(6, 30), dice),
      radiusM,
      isSquare: dice.chance(0.5),
      isOfSite: dice.chance(0.6),
      ...dice.pick([{}, {}, {}, { ceilingM: 12 }, { floorM: 14 }]),
    };
  });
  const fence = {
    centre: placeAt(10, dice),
    radiusM: 0.8 * distanceM,
    isSquare: dice.chance(0.7),
    isOfSite: dice.chance(0.5),
  };
  return {
    speedMps: dice.pick([3, 5, 8, 12]),
    ceilingM: dice.pick([25, 40, 70]),
    distanceM,
    fence: dice.chance(0.4) ? fence : undefined,
    zones,
  };
}

/** Negative outside. */
export function depthInM({ centre, radiusM, isSquare }: Patch, [northM, eastM]: Place): number {
  const [acrossM, alongM] = [Math.abs(northM - centre[0]), Math.abs(eastM - centre[1])];
  return radiusM - (isSquare ? Math.max(acrossM, alongM) : Math.hypot(acrossM, alongM));
}

export function coordinatesOf([northM, eastM]: Place): [latitudeDeg: number, longitudeDeg: number] {
  const { latitudeDeg, longitudeDeg } = toGeo([northM, eastM, 0]);
  return [latitudeDeg, longitudeDeg];
}

export function areaOf({
  centre,
  radiusM,
  isSquare,
}: Pick<Patch, 'centre' | 'radiusM' | 'isSquare'>): Contract['inclusion_fence'] {
  if (!isSquare) return { center: coordinatesOf(centre), radius_m: radiusM };
  const corner = (north: number, east: number) =>
    coordinatesOf([centre[0] + north * radiusM, centre[1] + east * radiusM]);
  return { polygon: [corner(1, 1), corner(1, -1), corner(-1, -1), corner(-1, 1)] };
}

function areasOf({ fence, zones }: Airspace, ofSite: boolean) {
  const named = zones.map((zone, index) => ({ zone, name: `zone ${index}` }));
  return {
    inclusion_fence: fence?.isOfSite === ofSite ? areaOf(fence) : undefined,
    prohibited_zones: named
      .filter(({ zone }) => zone.isOfSite === ofSite)
      .map(({ zone, name }) => ({
        name,
        ...areaOf(zone),
        floor_above_home_m: zone.floorM,
        ceiling_above_home_m: zone.ceilingM,
      })),
  };
}

/** Undefined if every area is in the contracts. */
export function siteOf(airspace: Airspace, version: number): Site | undefined {
  const hasAreas = [airspace.fence, ...airspace.zones].some((patch) => patch?.isOfSite);
  return hasAreas
    ? siteSchema.parse({ version, set_at: '2026-01-01', ...areasOf(airspace, true) })
    : undefined;
}

const CHECKED_ACTIONS =
  'takeoff goto move route orbit survey look photo stop land rtl setpoints missions'.split(' ');

export function drawAgent(id: string, airspace: Airspace, dice: Dice): RegisteredAgent {
  const mission = dice.pick(['north', 'south']);
  const entry = agentSchema.parse({
    agent_id: id,
    version: `1.0.${dice.below(1e6)}`,
    created_by: 'safety-officer',
    created_at: '2026-01-01T00:00:00Z',
    mission: `Photograph the ${mission} field.`,
    contract: {
      role: id === SURVEY ? 'EXECUTOR' : dice.pick(['EXECUTOR', 'EXECUTOR', 'STRATEGIST', 'MONITOR']),
      allowed_actions: CHECKED_ACTIONS.filter(() => dice.chance(0.95)),
      allowed_while_another_flies: ['stop', 'land'].filter(() => dice.chance(0.5)),
      max_speed_mps: airspace.speedMps,
      max_climb_rate_mps: dice.pick([undefined, 2, 4]),
      max_tilt_deg: dice.pick([undefined, 20]),
      max_altitude_above_home_m: airspace.ceilingM,
      min_altitude_above_home_m: dice.pick([1, 4]),
      max_distance_from_home_m: airspace.distanceM,
      min_battery_percent: dice.pick([undefined, 25]),
      ...areasOf(airspace, false),
      escalate_on_uncertainty: 0.6,
      escalation_budget: { capacity: dice.pick([2, 100]), refill_per_hour: 60 },
      escalation_timeout_s: dice.pick([4, 30]),
      suspend_after: { violations: dice.pick([5, 1000, 1000]) },
      on_silence: { after_s: dice.pick([8, 60, 60]), action: dice.pick(['continue', 'stop', 'land', 'rtl']) },
    },
  });
  return { ...entry, mission_context_hash: mission, tokens: null, suspension: null, revision: 0 };
}
