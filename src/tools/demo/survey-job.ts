// A job on a site beside the simulator's home: inspect a mast, and map a field that has a barn in it.
import { agentSchema } from '../../schema/contract.js';
import type { SiteAreas } from '../../schema/site.js';
import { toGeo } from '../../sim/physics/geodesy.js';
import { AGENT_ENTRY, type Errand, type Setting } from './mission.js';

const HEIGHT_M = 8;
export const MAST = { north_of_home_m: 12, east_of_home_m: -16 };
const LIMITS = {
  max_speed_mps: 6,
  max_altitude_above_home_m: 20,
  max_distance_from_home_m: 100,
  min_battery_percent: 30,
};

function at(northM: number, eastM: number): [latitude: number, longitude: number] {
  const { latitudeDeg, longitudeDeg } = toGeo([northM, eastM, 0]);
  return [latitudeDeg, longitudeDeg];
}

const box = (southM: number, westM: number, northM: number, eastM: number) => [
  at(southM, westM),
  at(northM, westM),
  at(northM, eastM),
  at(southM, eastM),
];

const site: SiteAreas = {
  inclusion_fence: { polygon: box(-15, -35, 70, 35) },
  prohibited_zones: [
    { name: 'mast', center: at(MAST.north_of_home_m, MAST.east_of_home_m), radius_m: 4 },
    { name: 'barn', center: at(46, 0), radius_m: 3 },
    { name: 'paddock', polygon: box(22, -2, 28, 20) },
  ],
};

const entry = agentSchema.parse({
  ...AGENT_ENTRY,
  contract: {
    role: 'EXECUTOR',
    allowed_actions: 'takeoff goto move route orbit survey look photo stop land rtl setpoints'.split(' '),
    ...LIMITS,
    escalation_timeout_s: 300,
  },
});

const words =
  `The site: a fence, and three zones (a mast, a barn and a paddock). The agent's contract: at most ${LIMITS.max_speed_mps} m/s, ` +
  `${LIMITS.max_altitude_above_home_m} m high and ${LIMITS.max_distance_from_home_m} m from home, and home at ${LIMITS.min_battery_percent}% of the battery.`;

export const SURVEY_SETTING = { entry, site, words } satisfies Setting;

export const SURVEY_ERRANDS: readonly Errand[] = [
  { action: { type: 'takeoff', altitude_above_home_m: HEIGHT_M }, justification: 'The job is flown at 8 m.' },
  {
    action: {
      type: 'orbit',
      ...MAST,
      altitude_above_home_m: HEIGHT_M,
      radius_m: 9,
      photo_every_m: 7,
      speed_mps: 4,
    },
    justification: 'Every side of the mast needs a photo.',
  },
  { action: { type: 'look', gimbal_pitch_deg: -90 }, justification: 'A map is made from straight above.' },
  {
    action: {
      type: 'survey',
      polygon: box(34, -20, 58, 20),
      altitude_above_home_m: HEIGHT_M,
      line_spacing_m: 8,
      photo_every_m: 8,
      speed_mps: 5,
    },
    justification: 'This is the north field.',
  },
];
