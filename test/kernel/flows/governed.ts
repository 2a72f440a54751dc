// The rig with agents under contract.
import { proposalSchema } from '../../../src/schema/action.js';
import { agentSchema } from '../../../src/schema/contract.js';
import { isOpen } from '../../../src/schema/readings.js';
import { siteSchema } from '../../../src/schema/site.js';
import { Rig } from '../rig.js';

const LIMITS = {
  role: 'EXECUTOR',
  allowed_actions: [
    'takeoff',
    'goto',
    'move',
    'route',
    'orbit',
    'survey',
    'look',
    'photo',
    'stop',
    'land',
    'rtl',
    'setpoints',
  ],
  max_speed_mps: 8,
  max_altitude_above_home_m: 20,
  max_distance_from_home_m: 60,
  escalate_on_uncertainty: 0.65,
};

/** As the ledger gives it to the kernel. */
export function registered(agentId, contract = {}, entry = {}) {
  const parsed = agentSchema.parse({
    agent_id: agentId,
    version: '1.0.0',
    created_by: 'safety@example.com',
    created_at: '2026-01-10T10:00:00Z',
    mission: 'Photograph the field.',
    contract: { ...LIMITS, ...contract },
  });
  return { ...parsed, mission_context_hash: 'hash', tokens: null, suspension: null, revision: 0, ...entry };
}

export const goto = (north_of_home_m, east_of_home_m = 0, altitude_above_home_m = 10, more = {}) => ({
  type: 'goto',
  north_of_home_m,
  east_of_home_m,
  altitude_above_home_m,
  ...more,
});

export const codes = (flow) => flow.reasons.map(({ code }) => code);

export class GovernedRig extends Rig {
  #proposals = 0;
  #registry = { agents: [], removed: [], site: undefined };

  /** Hovering at 10 m unless `airborne` says otherwise, with the agent `survey` registered. */
  constructor(autopilot, contract = {}, options = {}) {
    super(autopilot, {
      airborne: 10,
      ...options,
      config: { agents_without_contract: ['agent'], ...options.config },
    });
    this.register(registered('survey', contract)).run(3);
  }

  register(...agents) {
    return this.amendRegistry({ agents });
  }

  amendRegistry(changes) {
    this.#registry = { ...this.#registry, ...changes };
    this.govern({ type: 'registry', run_id: 'run', ...this.#registry });
    return this;
  }

  /** Each call is a new version. */
  setSite(areas) {
    const version = (this.#registry.site?.version ?? 0) + 1;
    return this.amendRegistry({ site: siteSchema.parse({ version, set_at: 'today', ...areas }) });
  }

  /** `[latitude, longitude]` of each corner of a box, in metres from home. */
  box(southM, westM, northM, eastM) {
    const corners = [
      [southM, westM],
      [northM, westM],
      [northM, eastM],
      [southM, eastM],
    ];
    return corners.map(([north, east]) => this.zone(north, east, 0).center);
  }

  /** Flies the flow to its end, and gives it with the true track and the time that it took. */
  fly(flow, limitS = 200) {
    const [track, startS] = [[], this.nowS];
    while (this.flow(flow).state === 'EXECUTING' && this.nowS < startS + limitS)
      track.push(this.run(0.1).vehicle.truth.positionNedM);
    return { ...this.flow(flow), track, tookS: this.nowS - startS };
  }

  /** A circle at a place in metres from home. */
  zone(northM, eastM, radius_m) {
    const { latitude_deg, longitude_deg } = this.status.home;
    const metresPerDeg = (6_371_000 * Math.PI) / 180;
    const eastDeg = eastM / metresPerDeg / Math.cos((latitude_deg * Math.PI) / 180);
    return {
      name: 'mast',
      center: [latitude_deg + northM / metresPerDeg, longitude_deg + eastDeg],
      radius_m,
    };
  }

  get status() {
    return this.kernel.status(this.nowS * 1e9);
  }

  flow({ dfid }) {
    return this.records.findLast(({ topic, message }) => topic === '/flows' && message.dfid === dfid)
      ?.message;
  }

  propose(action, { agent = 'survey', ...more } = {}) {
    const dfid = `flow-${++this.#proposals}`;
    const proposal = proposalSchema.parse({ mission_context_hash: 'hash', confidence: 0.9, action, ...more });
    this.govern({ type: 'proposal', dfid, agent_id: agent, proposal });
    return this.flow({ dfid });
  }

  /** Undefined if the kernel did not answer. */
  rule({ dfid }, ruling, action) {
    const records = this.govern({
      type: 'ruling',
      dfid,
      operator: 'safety-pilot',
      ruling: { ruling, action },
    });
    return records.findLast(({ topic }) => topic === '/flows')?.message;
  }

  order(command, more) {
    return this.govern({ type: 'order', operator: 'safety-pilot', order: { command, ...more } }).at(-1)
      .message;
  }

  /** Runs until the flow stops executing. */
  finish(flow, each, limitS = 90) {
    const endS = this.nowS + limitS;
    while (this.flow(flow).state === 'EXECUTING' && this.nowS < endS) this.run(0.5, each);
    return this.flow(flow);
  }

  get openFlows() {
    return this.status.open_flows.filter(isOpen);
  }
}

/** The least distance over the ground from a track to a place. */
export const nearestM = (track, [northM, eastM]) =>
  Math.min(...track.map(([north, east]) => Math.hypot(north - northM, east - eastM)));
