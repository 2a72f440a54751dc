// The fields of the governance records that the verifier relies on, stated apart from the guard's schemas.
import { z } from 'zod';

const coordinates = z.tuple([z.number(), z.number()]);
const area = z.object({
  center: coordinates.optional(),
  radius_m: z.number().optional(),
  polygon: z.array(coordinates).optional(),
  holes: z.array(z.array(coordinates)).optional(),
  center_from_origin_m: coordinates.optional(),
  polygon_from_origin_m: z.array(coordinates).optional(),
});
export type Area = z.infer<typeof area>;

const zone = area.extend({
  name: z.string(),
  floor_above_home_m: z.number().optional(),
  ceiling_above_home_m: z.number().optional(),
});
export type Zone = z.infer<typeof zone>;

const site = z.object({
  inclusion_fence: area.optional(),
  inside_any_of: z.array(area).optional(),
  inside_all_of: z.array(area).optional(),
  prohibited_zones: z.array(zone),
});
export type Site = z.infer<typeof site>;

const agent = z.object({
  agent_id: z.string(),
  contract: z.object({
    role: z.string(),
    allowed_actions: z.array(z.string()),
    estimator_feeds: z.boolean().nullish(),
    escalate_on_uncertainty: z.number(),
    max_speed_mps: z.number().optional(),
    max_altitude_above_home_m: z.number().optional(),
    max_distance_from_home_m: z.number().optional(),
    inclusion_fence: area.optional(),
    prohibited_zones: z.array(zone),
  }),
});
/** With the site that was in force beside it. */
export type Contract = z.infer<typeof agent>['contract'] & { site?: Site };

const point = z.object({
  north_of_home_m: z.number(),
  east_of_home_m: z.number(),
  altitude_above_home_m: z.number(),
});
export type Point = z.infer<typeof point>;

const home = z.object({ latitude_deg: z.number(), longitude_deg: z.number() });
export type Home = z.infer<typeof home>;

const flow = z.object({
  dfid: z.string(),
  state: z.enum(['VALIDATING', 'REJECTED', 'ESCALATED', 'EXECUTING', 'CLOSED', 'ABORTED']),
  agent_id: z.string(),
  source: z.enum(['proposal', 'link', 'link_return', 'silence', 'battery']),
  proposal: z
    .object({ confidence: z.number().optional(), idempotency_key: z.string().optional() })
    .nullable(),
  action: z.object({ type: z.string(), speed_mps: z.number().optional() }).nullable(),
  path: z.array(point),
  frozen_context: z.object({ home: home.nullable() }),
  escalation: z.object({ expires_ns: z.number() }).nullable(),
  ruling: z.object({ ruling: z.string(), operator: z.string() }).nullable(),
});
export type Flow = z.infer<typeof flow>;

const input = z.discriminatedUnion('type', [
  z.object({ type: z.literal('registry') }),
  z.object({ type: z.literal('proposal'), dfid: z.string(), agent_id: z.string() }),
  z.object({
    type: z.literal('ruling'),
    dfid: z.string(),
    operator: z.string(),
    ruling: z.object({ ruling: z.string() }),
  }),
  z.object({ type: z.literal('order'), operator: z.string(), order: z.object({ command: z.string() }) }),
]);
export type Input = z.infer<typeof input>;

/** In a file's opening. */
export const inForceSchema = z.object({
  contracts: z.array(agent),
  site: site.optional(),
  open_flows: z.array(flow),
  certain: z.boolean(),
});
export type InForce = z.infer<typeof inForceSchema>;

const answer = z.object({
  order: z.object({ command: z.string() }),
  accepted: z.boolean(),
  state: z.string().optional().describe('Format 2 has none'),
});

const hostEvent = z.object({
  kind: z.string(),
  memory: z
    .object({
      killed: z.boolean(),
      latch: z.string().nullish(),
      flight: z.object({ holder: z.string(), latch: z.object({ cause: z.string() }).nullish() }).nullable(),
    })
    .optional(),
});
export type HostEvent = z.infer<typeof hostEvent>;

export type Governance =
  | ({ type: 'answer' } & z.infer<typeof answer>)
  | Input
  | { type: 'host'; news: HostEvent }
  | { type: 'contracts'; agents: InForce['contracts']; site?: Site }
  | { type: 'flow'; flow: Flow };

export const GOVERNANCE_SCHEMAS = new Map<string, z.ZodType<Governance>>([
  ['/governance/inputs', input],
  ['/host', hostEvent.transform((news) => ({ type: 'host', news }))],
  [
    '/contracts',
    z
      .object({ agents: z.array(agent), site: site.optional() })
      .transform((terms) => ({ type: 'contracts', ...terms })),
  ],
  ['/orders', answer.transform((each) => ({ type: 'answer', ...each }))],
  ['/flows', flow.transform((each) => ({ type: 'flow', flow: each }))],
]);
