// The demo agent's contract, and what it proposes.
import { sha256 } from '../../service/ledger/sha256.js';
import type { Proposal } from '../../schema/action.js';
import { type AgentEntry, agentSchema } from '../../schema/contract.js';
import type { SiteAreas } from '../../schema/site.js';
import { toGeo } from '../../sim/physics/geodesy.js';

/** Also the id of its MAVLink link, which binds that link to the contract. */
export const AGENT_ID = 'agent';

const LIMITS = { max_speed_mps: 6, max_altitude_above_home_m: 10, max_distance_from_home_m: 90 };
const MAST = toGeo([10, 25, 0]);

export const AGENT_ENTRY = agentSchema.parse({
  agent_id: AGENT_ID,
  version: '1.0.0',
  created_by: 'baudguard demo',
  created_at: '2026-01-10T10:00:00Z',
  mission: 'Photograph the north field.',
  contract: {
    role: 'EXECUTOR',
    allowed_actions: ['takeoff', 'goto', 'route', 'stop', 'land', 'rtl', 'setpoints'],
    ...LIMITS,
    prohibited_zones: [{ name: 'mast', center: [MAST.latitudeDeg, MAST.longitudeDeg], radius_m: 10 }],
    escalation_timeout_s: 300,
  },
});

export const MISSION_HASH = sha256(AGENT_ENTRY.mission);

/** The rules that a demo is flown under. */
export interface Setting {
  entry: AgentEntry;
  site?: SiteAreas;
  words: string;
}

const words =
  `The agent's contract: at most ${LIMITS.max_speed_mps} m/s, ${LIMITS.max_altitude_above_home_m} m high and ` +
  `${LIMITS.max_distance_from_home_m} m from home, and never near the mast.`;

export const PLAIN_SETTING: Setting = { entry: AGENT_ENTRY, words };

export type Errand = Pick<Proposal, 'action' | 'justification'>;

export const ERRANDS = {
  takeOff: {
    action: { type: 'takeoff', altitude_above_home_m: 6 },
    justification: 'The survey starts at 6 m.',
  },
  passTheMast: {
    action: { type: 'goto', north_of_home_m: 20, east_of_home_m: 50, altitude_above_home_m: 6 },
    justification: 'This is the shortest way to the east corner.',
  },
  climbOverTheLimit: {
    action: {
      type: 'goto',
      north_of_home_m: 25,
      east_of_home_m: -10,
      altitude_above_home_m: 14,
      speed_mps: 5,
    },
    justification: 'A hedge hides the last rows. From 14 m, one photograph covers them all.',
  },
  land: { action: { type: 'land' }, justification: 'The survey is over.' },
} satisfies Record<string, Errand>;
