import type { Excursion } from '../report.js';
import { quoted } from '../wording.js';

const HOLDERS: Record<Excursion['holder'], string> = {
  agent: 'The agent',
  guard: 'The guard',
  pilot: 'The pilot',
  operator: 'An operator',
  failsafe: 'A failsafe',
  unknown: 'It is not known who',
};

/** Such as `7.1 m into the zone "school" of "survey"`. */
export function describeDepth({ rule, zone, of, agent_id: agent, depth_m: depthM }: Excursion): string {
  const where = {
    prohibited_zones: `into the zone ${quoted(zone ?? '')}`,
    inclusion_fence: 'outside the fence',
    max_distance_from_home_m: 'past the distance limit',
    max_altitude_above_home_m: 'above the altitude limit',
  }[rule];
  return `${depthM} m ${where} of ${of === 'site' ? 'the site' : quoted(agent ?? '')}`;
}

export const describeHolder = ({ holder }: Excursion): string => `${HOLDERS[holder]} had the vehicle.`;
